import { expect } from 'vitest';
import { MIRRORED_SLICES } from '../../oracle/snapshot.ts';
import type { AgreeOptions, Stage } from './stage.ts';

/** Waits until the slices of `web` hold these addresses, all on the default port. */
export const listed = (s: Stage, ...ips: string[]) =>
  s.agree((v) => expect(v.groups('web')).toEqual({ 'IPv4 http:8080': ips }));

/** Waits until this many endpoints of `web` are hinted to each zone. */
export const hinted = (s: Stage, counts: Record<string, number>, options?: AgreeOptions) =>
  s.agree((v) => expect(v.hintCounts('web')).toEqual(counts), options);

/** Waits until the mirrored slices of `db` hold these groups. */
export const mirrored = (s: Stage, groups: Record<string, string[]>, options?: AgreeOptions) =>
  s.agree((v) => expect(v.groups('db', MIRRORED_SLICES)).toEqual(groups), options);
