import type { Overlay } from '../chart/chart-figure.tsx';
import type { Rates } from '../views/frame.ts';
import { rate } from './format.ts';

export function flowOf(rates: Rates): Overlay['flow'] {
  return (ids) => {
    const sum = ids.reduce((n, id) => n + (rates[id] ?? 0), 0);
    return sum > 0 ? { lit: true, badge: `${rate(sum)}/s` } : { lit: false };
  };
}
