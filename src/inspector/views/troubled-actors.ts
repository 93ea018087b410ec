import type { ObservedRuntime } from '../../observe/observed-runtime.ts';
import type { Actor } from '../../runtime/actor/actor.ts';
import { clip } from '../clip.ts';
import type { Entry } from '../history/entry.ts';
import type { History } from '../history/history.ts';
import { TROUBLES, type Trouble, type TroubledActor } from './frame.ts';

/** A conflict or two are ordinary. */
const FAILING_MS = 2000;

/** What its `sync` region shows. Drift is the watchdog's to tell. */
export function troubleOf({ syncState, unsettledSince, clock }: Actor): Trouble | undefined {
  if (syncState === 'crashed') return 'crashing';
  if (syncState === 'blocked') return 'blocked';
  return syncState === 'backingOff' && clock.monotonic() - (unsettledSince ?? Infinity) >= FAILING_MS
    ? 'failing'
    : undefined;
}

/** The worst `most`, and how many there are. */
export function troubledActors(runtime: ObservedRuntime, history: History, most: number): [TroubledActor[], number] {
  const found: { actor: Actor; trouble: Trouble }[] = [];
  for (const [name, { actors }] of runtime.pools) {
    const { drift } = history.of(name);
    for (const actor of actors.values()) {
      const trouble = troubleOf(actor) ?? (drift.size > 0 && drift.has(actor.id) ? 'drifting' : undefined);
      if (trouble) found.push({ actor, trouble });
    }
  }
  const worst = TROUBLES.flatMap((each) => found.filter(({ trouble }) => trouble === each).slice(0, most));
  const told = worst.slice(0, most).map(({ actor: { id }, trouble }) => {
    const why =
      trouble === 'drifting' ? runtime.drift.of(id)[0]?.message : history.timeline(id).map(faultIn).findLast(Boolean);
    return { ...id, trouble, why: why && clip(why) };
  });
  return [told, found.length];
}

function faultIn(entry: Entry): string | undefined {
  if (entry.type === 'event') return entry.warning ? entry.message : undefined;
  return entry.type === 'crash' || entry.type === 'write' ? entry.error : undefined;
}
