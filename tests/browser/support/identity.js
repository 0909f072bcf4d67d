// An identity provider that stands in for Microsoft's, inside the test: the code flow with PKCE,
// and refresh tokens.

import { createHash, randomUUID } from "node:crypto";
import { TENANT } from "./sim.js";

const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const jwt = (claims) => `${encode({ alg: "none" })}.${encode(claims)}.unsigned`;

export async function identityProvider(context, login, clientId) {
  const provider = { authorizations: [], issued: [], secrets: [] };
  const codes = new Map();

  function authorize(route, query) {
    provider.authorizations.push(Object.fromEntries(query));
    const code = randomUUID();
    codes.set(code, query);
    const fragment = new URLSearchParams({ code, state: query.get("state") });
    const reply = `${query.get("redirect_uri")}#${fragment}`;
    return route.fulfill({
      contentType: "text/html",
      body: `<h1>Pick an account</h1><a href="${reply}">ada@contoso.example</a>`,
    });
  }

  function redeem(route, form) {
    const headers = { "access-control-allow-origin": "*" };
    const asked = codes.get(form.get("code"));
    codes.delete(form.get("code"));
    const challenge = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    const granted = asked
      ? asked.get("code_challenge") === challenge
      : provider.secrets.includes(form.get("refresh_token"));
    if (!granted || form.get("client_id") !== clientId)
      return route.fulfill({ status: 400, headers, json: { error: "invalid_grant" } });

    const now = Math.floor(Date.now() / 1000);
    const user = {
      oid: "ada",
      sub: "ada",
      tid: TENANT,
      preferred_username: "ada@contoso.example",
      iat: now,
      exp: now + 3600,
    };
    // The simulator takes a token with `mfa` in it as one that has met the challenge.
    const strength = asked?.get("claims")?.includes("acrs") ? "mfa" : "plain";
    const access_token = `${strength}-token-${provider.issued.length}-${Date.now()}`;
    const refresh_token = randomUUID();
    const id_token = jwt({
      ...user,
      aud: clientId,
      iss: `${login}/${TENANT}/v2.0`,
      nonce: asked?.get("nonce"),
    });
    provider.issued.push(access_token);
    provider.secrets.push(access_token, refresh_token, id_token);
    const client_info = encode({ uid: "ada", utid: TENANT });
    const json = {
      token_type: "Bearer",
      scope: form.get("scope"),
      expires_in: 3600,
      access_token,
      refresh_token,
      id_token,
      client_info,
    };
    return route.fulfill({ headers, json });
  }

  await context.route(`${login}/**`, (route) => {
    const { pathname, searchParams } = new URL(route.request().url());
    if (pathname.endsWith("/oauth2/v2.0/authorize")) return authorize(route, searchParams);
    if (pathname.endsWith("/oauth2/v2.0/token"))
      return redeem(route, new URLSearchParams(route.request().postData()));
    return route.fallback();
  });
  return provider;
}
