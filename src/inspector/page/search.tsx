import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Found } from '../views/frame.ts';
import { number } from './format.ts';
import { hrefOf, queryOf, serviceHref } from './place.ts';
import { StandingTag } from './standing.tsx';
import { useKey } from './use-key.ts';

const hrefOfHit = ({ type, key }: Found['hits'][number]): string =>
  type ? hrefOf({ type, key }) : serviceHref(key ?? '');

/** Finds any Service, fleet or actor. ↑ and ↓ choose, Enter goes there, and Escape leaves. */
export function Search(): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState('');
  const [answer, setAnswer] = useState<{ text: string; found?: Found } | undefined>(undefined);
  const [chosen, setChosen] = useState(0);
  /** Enter may come before the answer. */
  const [going, setGoing] = useState(false);
  useKey('/', () => input.current?.focus());
  useEffect(() => {
    if (!text.trim()) return setAnswer(undefined);
    const leave = new AbortController();
    fetch(`api/search?${queryOf({ q: text })}`, { signal: leave.signal })
      .then(async (response) => setAnswer({ text, found: (await response.json()) as Found }))
      .catch(() => leave.signal.aborted || setAnswer({ text }));
    return () => leave.abort();
  }, [text]);

  const { hits = [], total = 0 } = answer?.found ?? {};
  const type = (next: string): void => {
    setText(next);
    setChosen(0);
    setGoing(false);
  };
  useLayoutEffect(() => {
    const hit = hits[chosen];
    if (!going || answer?.text !== text || !hit) return;
    location.hash = hrefOfHit(hit);
    input.current?.blur();
  }, [going, answer]);
  useLayoutEffect(() => document.getElementById(`hit-${chosen}`)?.scrollIntoView({ block: 'nearest' }), [chosen]);
  const keys: Record<string, () => void> = {
    ArrowDown: () => setChosen((at) => Math.max(0, Math.min(at + 1, hits.length - 1))),
    ArrowUp: () => setChosen((at) => Math.max(at - 1, 0)),
    Enter: () => setGoing(true),
    Escape: () => input.current?.blur(),
  };
  const open = answer !== undefined && text !== '';
  return (
    <div class="search">
      <input
        ref={input}
        type="search"
        // Preact's types allow this role only beside a datalist.
        {...({ role: 'combobox' } as object)}
        aria-label="Find a Service or an actor"
        aria-keyshortcuts="/"
        aria-expanded={open}
        aria-controls="hits"
        aria-activedescendant={open && hits.length > 0 ? `hit-${chosen}` : undefined}
        autocomplete="off"
        placeholder="Find a Service or an actor ( / )"
        value={text}
        onInput={({ currentTarget }) => type(currentTarget.value)}
        onBlur={() => type('')}
        onKeyDown={(event) => {
          if (!Object.hasOwn(keys, event.key)) return;
          event.preventDefault();
          keys[event.key]?.();
        }}
      />
      {open && (
        // The input keeps the focus until the click has landed.
        <div
          class="hits"
          id="hits"
          role="listbox"
          onMouseDown={(event) => event.preventDefault()}
          onClick={keys.Escape}
        >
          {hits.map((hit, at) => (
            <a id={`hit-${at}`} role="option" aria-selected={at === chosen} tabIndex={-1} href={hrefOfHit(hit)}>
              <strong>{hit.key ?? hit.type}</strong>
              <span class="quiet">{!hit.type ? 'Service' : hit.key ? `${hit.type} actor` : 'fleet'}</span>
              {hit.standing && <StandingTag standing={hit.standing} />}
            </a>
          ))}
          {hits.length < total && <p class="quiet">And {number(total - hits.length)} more.</p>}
          {total === 0 && <p class="quiet">{answer.found ? 'Nothing has such a name.' : 'troupe does not answer.'}</p>}
        </div>
      )}
    </div>
  );
}
