import { useRef, useState } from 'preact/hooks';

export interface Steady<T> {
  /** One that is `gone` only keeps its place. */
  readonly rows: readonly { readonly key: string; readonly item: T; readonly gone: boolean }[];
  /** How many items are not shown yet. */
  readonly waiting: number;
  /** For the element around the rows. */
  readonly handlers: object;
}

/**
 * While the pointer or the keyboard's focus is in a list, its rows keep their places and only their content is live.
 * A new `scope` is another list.
 */
export function useSteady<T>(items: readonly T[], keyOf: (item: T) => string, scope = ''): Steady<T> {
  // An element that is removed is told of no leaving.
  const [pointed, setPointed] = useState<Element | undefined>(undefined);
  const [focused, setFocused] = useState<Element | undefined>(undefined);
  const last = useRef<{ scope: string; rows: Steady<T>['rows'] }>({ scope, rows: [] });
  const now = new Map(items.map((item) => [keyOf(item), item]));
  const holds =
    (pointed?.isConnected || focused?.isConnected) && last.current.scope === scope && last.current.rows.length > 0;
  const rows = holds
    ? last.current.rows.map(({ key, item }) => ({ key, item: now.get(key) ?? item, gone: !now.has(key) }))
    : [...now].map(([key, item]) => ({ key, item, gone: false }));
  last.current = { scope, rows };
  const handlers = {
    // A list that appears under a resting pointer is not being pointed at.
    onPointerMove: ({ currentTarget }: PointerEvent) => setPointed(currentTarget as Element),
    onPointerLeave: () => setPointed(undefined),
    onFocusIn: ({ target }: FocusEvent) =>
      setFocused((target as Element).matches(':focus-visible') ? (target as Element) : undefined),
    onFocusOut: ({ currentTarget, relatedTarget }: FocusEvent) =>
      (currentTarget as Element).contains(relatedTarget as Node | null) || setFocused(undefined),
  };
  return { rows, waiting: now.size - rows.filter(({ gone }) => !gone).length, handlers };
}
