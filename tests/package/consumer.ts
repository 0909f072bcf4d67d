import { type Action, plan } from "armplan";

const address = (name: string) =>
  `resource a 'Microsoft.Network/publicIPAddresses@2023-05-01' = { name: '${name}' }`;
const entry = "main.bicep";
const outcome = plan({
  files: { [entry]: address("new") },
  oldFiles: { [entry]: address("old") },
  request: { jobs: [{ template: { entry }, from: { entry } }] },
});

for (const change of outcome.plan?.changes.reverse() ?? []) {
  const action: Action = change.action;
  console.log(
    action,
    typeof change.id === "string" ? change.id.split("/").pop() : change.id.$unknown,
  );
}

// @ts-expect-error The types must be real enough to refuse this.
export const wrong = () => plan({ files: {}, request: { jobs: [{ template: "main.bicep" }] } });
