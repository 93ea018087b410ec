import type { JSX } from 'preact';
import type { Chart } from '../chart/chart.ts';
import type { Overlay } from '../chart/chart-figure.tsx';

interface Props extends Pick<Overlay, 'state'> {
  readonly chart: Chart;
  readonly attributes: (id: string) => object;
}

/** A chart's states without its arrows, a row for each parent. Rows wrap, so it can be read at any width. */
export function StateList({ chart: { states, name }, state, attributes }: Props): JSX.Element {
  const isRegion = (id: string | undefined): boolean =>
    states.some((parent) => parent.type === 'parallel' && states.some((it) => it.id === id && it.parent === parent.id));
  const rows = states.map((parent) => ({
    parent,
    children: states.filter((it) => it.parent === parent.id && !isRegion(it.id)),
  }));
  return (
    <dl class="state-list" aria-label={`The states of ${name}`}>
      {rows.map(
        ({ parent, children }) =>
          children.length > 0 && (
            <div>
              <dt>{parent.key}</dt>
              <dd>
                {children.map(({ id, key }) => {
                  const { lit, badge, tone = '' } = state(id);
                  return (
                    <a class={`state ${lit ? 'lit' : ''} ${tone}`} data-state={id} {...attributes(id)}>
                      {key} {badge && <b>{badge}</b>}
                    </a>
                  );
                })}
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}
