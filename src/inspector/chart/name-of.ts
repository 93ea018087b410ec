/** What XState calls a function that was written in place under one of these keys. */
const ANONYMOUS = new Set(['', 'guard', 'actions', 'entry', 'exit']);

/** The name of an action or a guard, in any of the forms that XState takes. */
export function nameOf(given: unknown): string {
  if (typeof given === 'string') return given;
  const { type, name = '', guards, stateValue } = given as Record<string, unknown>;
  if (typeof type === 'string') return type;
  // A bundler may have numbered the name of `and`, `or` or `not`.
  if (Array.isArray(guards)) return `${String(name).replace(/\d+$/, '')}(${guards.map(nameOf).join(', ')})`;
  if (stateValue !== undefined) return `in ${typeof stateValue === 'string' ? stateValue : JSON.stringify(stateValue)}`;
  return typeof name !== 'string' || ANONYMOUS.has(name) ? 'inline' : name;
}
