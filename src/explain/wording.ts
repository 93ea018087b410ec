import type { Labels } from '../kube/kind.ts';

/** `1 Pod`, `3,000 Pods`, or the bare number. */
export function count(amount: number, noun?: string): string {
  const number = String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
  return noun ? `${number} ${noun}${amount === 1 ? '' : 's'}` : number;
}

/** The first few, and how many more there are. */
export function some(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** As in `kubectl get -l`. */
export function selectorText(pairs: Labels): string {
  return Object.entries(pairs)
    .map(([key, value]) => `${key}=${value}`)
    .join(',');
}

/** Made on first use, as it takes 10 ms. */
let collator: Intl.Collator | undefined;

/** Puts `web-2` before `web-10`. */
export function naturalOrder(a: string, b: string): number {
  collator ??= new Intl.Collator('en', { numeric: true });
  return collator.compare(a, b);
}
