// Asynchronous steps that must not overlap.

/** A function that runs each step it is given once the earlier ones have ended. */
export function turns() {
  let latest = Promise.resolve();
  return async (step) => {
    const result = latest.then(step);
    latest = result.catch(() => {});
    return await result;
  };
}
