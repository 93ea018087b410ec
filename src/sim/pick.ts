import type { Random } from '../base/clock.ts';

/** One of the items, each as likely as the others. */
export function pick<T>(items: readonly [T, ...T[]], random: Random): T;
export function pick<T>(items: readonly T[], random: Random): T | undefined;
export function pick<T>(items: readonly T[], random: Random): T | undefined {
  return items[Math.floor(random() * items.length)];
}
