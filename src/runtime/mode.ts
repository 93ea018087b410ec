import type { ActorType } from './actor-type.ts';

export const MODES = ['shadow', 'alongside', 'replace'] as const;

/** `shadow` writes nothing, `alongside` only what no stock controller writes, and `replace` everything. */
export type Mode = (typeof MODES)[number];

/** `observer` where the mode lets no type write. Without an election, one that may write is the `leader`. */
export type Role = 'observer' | 'standby' | 'leader';

export function writesIn(mode: Mode, type: ActorType): boolean {
  return mode === 'replace' || (mode === 'alongside' && !type.replaces);
}
