import type { Json } from './values.ts';

const HANDLERS = ['exec', 'httpGet', 'tcpSocket', 'grpc', 'sleep'];

/** By path, which fields of a built-in structure are alternatives. */
const ALTERNATIVES: readonly (readonly [RegExp, (field: string) => boolean])[] = [
  [/\.env$/, (field) => field === 'value' || field === 'valueFrom'],
  [/(^|\.)spec\.volumes$|\.env\.valueFrom$/, (field) => field !== 'name'],
  [/Probe$|\.lifecycle\.(postStart|preStop)$/, (field) => HANDLERS.includes(field)],
];

/** Whether the server refuses this other field beside those that are wanted, so that it must go, whoever set it. */
export function isExcluded(field: string, wanted: Json, path: string): boolean {
  if (Object.hasOwn(wanted, field)) return false;
  if (field === 'rollingUpdate') return wanted.type === 'Recreate' || wanted.type === 'OnDelete';
  const isMember = ALTERNATIVES.find(([pattern]) => pattern.test(path))?.[1];
  return Boolean(isMember?.(field) && Object.keys(wanted).some((key) => wanted[key] !== null && isMember(key)));
}

/** Whether an item with another key cannot stay beside a wanted one: ports need names of their own. */
export function clashes(item: Json, wanted: Json, path: string): boolean {
  return path.endsWith('.ports') && item.name === wanted.name && (item.name !== undefined || path === 'spec.ports');
}
