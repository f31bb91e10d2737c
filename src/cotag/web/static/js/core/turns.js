// Asynchronous steps that must not overlap.

/** A function that runs each step it is given once the earlier ones have ended. */
export function turns() {
  let latest = Promise.resolve();
  return async (step) => {
    const result = latest.then(() => step());
    latest = result.catch(() => {});
    return await result;
  };
}

export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** The next event of a type. */
export function next(target, type) {
  return new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
}
