/** Acts on the numbers `first` to `last`, a few at a time. */
export async function forRange(first: number, last: number, action: (n: number) => Promise<unknown>): Promise<void> {
  let next = first;
  const worker = async () => {
    while (next <= last) await action(next++);
  };
  await Promise.all(Array.from({ length: 8 }, worker));
}
