import type { JSX } from 'preact';
import type { ActorDetail } from '../views/frame.ts';
import { number } from './format.ts';
import { Findings } from './findings.tsx';
import { Card, Empty, Table, Tag } from './parts.tsx';

/** `rowsOnly` is for a page that shows the findings elsewhere. */
export function ExplainCard({ actor, rowsOnly }: { actor: ActorDetail; rowsOnly?: boolean }): JSX.Element | null {
  const { explanation, differences, subject } = actor;
  const { rows = [], findings = [], total = 0 } = explanation ?? {};
  const isNews = ({ reason, message }: (typeof findings)[number]): boolean =>
    reason !== 'Drift' || !differences.some((lasting) => message.includes(lasting));
  const remarks = [
    ...differences.map((message) => ({ severity: 'error' as const, reason: 'Lasting drift', message })),
    ...findings.filter(isNews),
  ].filter(() => !rowsOnly);
  if (rows.length + remarks.length === 0 && (rowsOnly || subject.conditions.length > 0)) return null;
  return (
    <Card title="Explanation" hint="Why each candidate is or is not an endpoint." class="reasons">
      <Findings findings={remarks} />
      {rows.length + remarks.length === 0 && <Empty title={explanation ? 'Nothing to remark on' : 'Working it out…'} />}
      {rows.length > 0 && (
        <Table columns={['Name', 'Endpoint', 'Reason', 'Why']}>
          {rows.map(({ name, published, ready, reason, message }) => (
            <tr>
              <td>
                <code>{name}</code>
              </td>
              <td>
                <Tag tone={ready && reason !== 'PortNotFound' ? 'good' : published ? 'warn' : 'bad'}>
                  {ready ? 'ready' : published ? 'not ready' : 'left out'}
                </Tag>
              </td>
              <td>{reason}</td>
              <td class="prose">{message}</td>
            </tr>
          ))}
        </Table>
      )}
      {total > rows.length && (
        <p class="caption">
          The first {rows.length} of {number(total)}, those that take no traffic first. <code>troupe explain</code> has
          them all.
        </p>
      )}
    </Card>
  );
}
