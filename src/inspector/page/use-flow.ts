import { useRef } from 'preact/hooks';
import type { Overlay } from '../chart/chart-figure.tsx';
import { rate } from './format.ts';

type Counts = Readonly<Record<string, number>>;

const WINDOW_MS = 10_000;

/** Rates over the last ten seconds, from the running totals in successive frames. */
export function useFlow(now: number, taken: Counts): Overlay['flow'] {
  const { current: samples } = useRef<{ at: number; taken: Counts }[]>([]);
  if (samples.at(-1)?.at !== now) samples.push({ at: now, taken });
  while ((samples[1]?.at ?? now) < now - WINDOW_MS) samples.shift();
  const [first = { at: now, taken }] = samples;
  return (ids) => {
    const since = ids.reduce((sum, id) => sum + (taken[id] ?? 0) - (first.taken[id] ?? 0), 0);
    return since > 0 ? { lit: true, badge: `${rate((1000 * since) / Math.max(1, now - first.at))}/s` } : { lit: false };
  };
}
