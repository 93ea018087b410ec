/** `count` bounds for a histogram, each twice the one before. */
export function doubling(first: number, count: number): number[] {
  return Array.from({ length: count }, (_, step) => first * 2 ** step);
}
