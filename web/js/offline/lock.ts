/** Each tab holds a Web Lock of this name while its run goes on. */
export const RUN_LOCK = "armplan-run";

export async function anyRunGoesOn(): Promise<boolean> {
  const { held = [] } = (await navigator.locks?.query()) ?? {};
  return held.some((lock) => lock.name === RUN_LOCK);
}
