import type { JSX } from 'preact';
import type { OwnedSummary } from '../views/frame.ts';
import { duration } from './format.ts';
import { Card, Empty, Table, Tag } from './parts.tsx';

export function TrackerCard({ owned }: { owned: readonly OwnedSummary[] }): JSX.Element {
  const rows = owned.flatMap(({ kind, objects }) => objects.map((object) => ({ kind, ...object })));
  const hint = owned.some(({ inDoubt }) => inDoubt) ? (
    <Tag tone="warn">in doubt: a live read comes before the next plan</Tag>
  ) : (
    "What the actor believes of its objects, so that it can tell its own writes from others'."
  );
  return (
    <Card title="Tracker" hint={hint}>
      {rows.length === 0 ? (
        <Empty title="It tracks no object" />
      ) : (
        <Table columns={['Object', 'UID', 'Generation', 'Version', 'Watch']}>
          {rows.map(({ kind, name, uid, generation, resourceVersion, awaited }) => (
            <tr>
              <td>
                <span class="quiet">{kind}</span> <code>{name}</code>
              </td>
              <td>
                <code title={uid}>{uid.slice(0, 8)}</code>
              </td>
              <td>{generation}</td>
              <td>{resourceVersion}</td>
              <td>
                <Tag tone={awaited ? 'warn' : 'good'}>
                  {awaited ? `${awaited.what} awaited for ${duration(awaited.forMs)}` : 'seen'}
                </Tag>
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Card>
  );
}
