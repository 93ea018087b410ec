import type { Random } from '../base/clock.ts';

/** The same 32-bit seed gives the same numbers; neighbouring seeds give unrelated ones. Not for secrets. */
export function seededRandom(seed: number): Random {
  let state = scramble(seed);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    return scramble(state) / 2 ** 32;
  };
}

/** MurmurHash3's finaliser: a bijection on 32 bits in which each input bit reaches every output bit. */
function scramble(input: number): number {
  const once = Math.imul(input ^ (input >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
