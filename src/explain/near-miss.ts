import type { Labels } from '../kube/kind.ts';
import { labelOf } from '../base/labels.ts';
import { looksLike } from './look-alike.ts';

/**
 * How the labels fail the selector, if they come close: all pairs but one match, or each that does not looks like a
 * slip. Undefined for labels that match, and for those that have nothing to do with it.
 */
export function nearMiss(labels: Labels, selector: Labels): string | undefined {
  const misses = missesOf(labels, selector);
  const close = (misses.length === 1 && Object.keys(selector).length > 1) || misses.every(({ slip }) => slip);
  return misses.length > 0 && close ? misses.map(({ how }) => how).join('; ') : undefined;
}

/** The selector's keys that the labels do not match, each with how, and whether that looks like a slip. */
export function missesOf(labels: Labels, selector: Labels): { key: string; how: string; slip: boolean }[] {
  return Object.entries(selector)
    .filter(([key, value]) => labelOf(labels, key) !== value)
    .map(([key, value]) => ({ key, ...miss(labels, key, value) }));
}

function miss(labels: Labels, key: string, wanted: string): { how: string; slip: boolean } {
  const actual = labelOf(labels, key);
  if (actual !== undefined) {
    return { how: `label ${key} is "${actual}", but the selector wants "${wanted}"`, slip: looksLike(actual, wanted) };
  }
  const missing = `label ${key} is missing, and the selector wants "${wanted}"`;
  const other = Object.keys(labels).find((each) => labels[each] === wanted && sameRole(each, key));
  return { how: other ? `${missing}; it has ${other}=${wanted}` : missing, slip: other !== undefined };
}

const NAME_KEYS = new Set(['app', 'name', 'run', 'k8s-app', 'app.kubernetes.io/name']);

function sameRole(a: string, b: string): boolean {
  return looksLike(a, b) || (NAME_KEYS.has(a) && NAME_KEYS.has(b));
}
