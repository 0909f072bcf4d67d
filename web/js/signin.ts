// Sign-in through MSAL: the code flow with PKCE, in a pop-up, with tokens kept in memory only.

import { type AuthenticationResult, PublicClientApplication } from "@azure/msal-browser";

export interface Registration {
  clientId: string;
  /** The login endpoint and the tenant. */
  authority: string;
  scope: string;
}

export interface Account {
  token: string;
  user: string;
  tenant: string;
  expiresAt?: number;
}

let current: { client: PublicClientApplication; registration: Registration } | undefined;

async function clientFor(registration: Registration): Promise<PublicClientApplication> {
  if (current && JSON.stringify(current.registration) === JSON.stringify(registration))
    return current.client;
  const client = new PublicClientApplication({
    auth: {
      clientId: registration.clientId,
      authority: registration.authority,
      redirectUri: new URL("signin.html", location.href).href,
      // ARM then answers a write that needs MFA with a challenge that we can meet.
      clientCapabilities: ["CP1"],
    },
    cache: { cacheLocation: "memoryStorage" },
  });
  await client.initialize();
  current = { client, registration };
  return client;
}

function account({
  accessToken,
  account: { username },
  tenantId,
  expiresOn,
}: AuthenticationResult): Account {
  return {
    token: accessToken,
    user: username,
    tenant: tenantId,
    expiresAt: expiresOn ? Math.floor(expiresOn.getTime() / 1000) : undefined,
  };
}

export async function signIn(registration: Registration, claims?: string): Promise<Account> {
  const client = await clientFor(registration);
  const known = client.getActiveAccount() ?? undefined;
  const result = await client.acquireTokenPopup({
    scopes: [registration.scope],
    claims,
    account: known,
    prompt: known ? undefined : "select_account",
    // MSAL cannot see that a pop-up was closed, so a new click replaces the last attempt.
    overrideInteractionInProgress: true,
  });
  client.setActiveAccount(result.account);
  return account(result);
}

export async function renew(): Promise<Account> {
  if (!current) throw new Error("Nobody is signed in.");
  return account(
    await current.client.acquireTokenSilent({
      scopes: [current.registration.scope],
      forceRefresh: true,
    }),
  );
}

export async function signOut(): Promise<void> {
  await current?.client.clearCache();
  current = undefined;
}
