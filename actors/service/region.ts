type States = Readonly<Record<string, readonly [event: string, description: string]>>;

/**
 * A region in which each state has one event that leads to it from every other, and starts in the first. No state has a
 * transition for its own event, so a change that alters nothing is never sent.
 */
export function region(states: States): { initial: string; states: Record<string, object> } {
  const all = Object.entries(states);
  const leaving = (from: string): object =>
    Object.fromEntries(all.flatMap(([to, [event]]) => (to === from ? [] : [[event, to]])));
  return {
    initial: all[0]?.[0] ?? '',
    states: Object.fromEntries(all.map(([name, [, description]]) => [name, { description, on: leaving(name) }])),
  };
}
