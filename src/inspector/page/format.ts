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

/** For people who wait: whole seconds, and two units at most. */
export function elapsed(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (minutes === 0) return `${seconds}\u00a0s`;
  if (hours === 0) return `${minutes}\u00a0min${minutes < 10 ? `\u00a0${seconds % 60}\u00a0s` : ''}`;
  return hours < 48 ? `${hours}\u00a0h\u00a0${minutes % 60}\u00a0min` : `${number(Math.floor(hours / 24))}\u00a0days`;
}

const DAY_MS = 86_400_000;

/** With its date, if that is over a day before `now`. */
export function timeOfDay(at: number, now = at): string {
  const date = now - at > DAY_MS ? `${new Date(at).toLocaleDateString('en-GB', { dateStyle: 'medium' })} ` : '';
  return date + new Date(at).toTimeString().slice(0, 8);
}

export function kindsText(kinds: readonly string[]): string {
  return kinds.length > 4 ? plural(kinds.length, 'kind') : kinds.join(', ');
}

/** With a space before it. Empty for all namespaces. */
export function inNamespaces(names: readonly string[] | undefined): string {
  return names ? ` in ${names.length > 3 ? plural(names.length, 'namespace') : names.join(', ')}` : '';
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Only the last part of each dotted path. */
export function shortState(state: string): string {
  return state.replace(/[^,]*\./g, '').replaceAll(',', ' · ');
}
