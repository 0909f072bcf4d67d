// Tells the tabs that share stored journals of each other's runs. A running tab holds a Web Lock of
// its own, which the browser also releases when the tab closes or crashes.

const PREFIX = `armplan tab ${new URL(".", location.href).pathname} `;
const OWN_LOCK = PREFIX + Math.random();
const starts = new BroadcastChannel(PREFIX);

/** Lets the other tabs know of a run in this one, until `ended`. */
export function announceRun(ended: Promise<void>): void {
  void navigator.locks?.request(OWN_LOCK, () => {
    // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a channel takes none
    starts.postMessage("started");
    return ended;
  });
}

const isOtherRun = ({ name, mode }: LockInfo) =>
  mode === "exclusive" && name !== OWN_LOCK && name?.startsWith(PREFIX);

/** Calls back with whether another tab has a run, now and whenever one starts or ends. */
export function watchOtherTabs(onRuns: (runs: boolean) => void): void {
  async function look(): Promise<void> {
    const { held = [] } = (await navigator.locks?.query()) ?? {};
    const name = held.find(isOtherRun)?.name;
    onRuns(name !== undefined);
    if (name !== undefined) void navigator.locks.request(name, { mode: "shared" }, look);
  }
  starts.addEventListener("message", look);
  void look();
}
