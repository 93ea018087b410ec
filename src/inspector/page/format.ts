export function number(value: number): string {
  return value.toLocaleString('en');
}

export function plural(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function rate(value: number): string {
  if (value >= 1000) return `${Math.round(value / 1000)}k`;
  return value >= 10 || value === 0 ? value.toFixed(0) : Math.max(0.1, value).toFixed(1);
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}\u00a0ms`;
  if (ms < 100_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)}\u00a0s`;
  return ms < 6_000_000 ? `${Math.round(ms / 60_000)}\u00a0min` : `${Math.round(ms / 3_600_000)}\u00a0h`;
}

export function timeOfDay(at: number): string {
  return new Date(at).toLocaleTimeString('en-GB');
}

/** Only the last part of each dotted path. */
export function shortState(state: string): string {
  return state.replace(/[^,]*\./g, '').replaceAll(',', ' · ');
}
