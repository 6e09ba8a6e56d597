let last: Promise<unknown> = Promise.resolve();

/** Runs work on the tab strip after all that came before it, so that each finds the strip as it read it. */
export function inTurn<T>(work: () => Promise<T>): Promise<T> {
  const result = last.then(work);
  last = result.catch(() => undefined);
  return result;
}
