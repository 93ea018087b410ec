/** Rejects with `late` unless the promise settles in time. */
export function within<T>(ms: number, promise: T | Promise<T>, late: string): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_, reject) => (timer = setTimeout(() => reject(new Error(late)), ms)));
  return Promise.race([promise, deadline]).finally(() => clearTimeout(timer));
}
