import type { Random } from '../base/clock.ts';

/** Kubernetes leaves out vowels and the digits that resemble them, so that no word comes up by chance. */
const ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';

/** Five characters, like the ones that the API server puts after a `generateName`. */
export function randomSuffix(random: Random): string {
  return Array.from({ length: 5 }, () => ALPHABET.charAt(random() * ALPHABET.length)).join('');
}
