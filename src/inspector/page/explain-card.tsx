import type { JSX } from 'preact';
import type { ActorDetail } from '../views/frame.ts';
import { number } from './format.ts';
import { Card, Empty, Sign, Table, Tag } from './parts.tsx';

export function ExplainCard({ actor: { explanation, differences } }: { actor: ActorDetail }): JSX.Element {
  const { rows = [], findings = [], total = 0 } = explanation ?? {};
  const isNews = ({ reason, message }: (typeof findings)[number]): boolean =>
    reason !== 'Drift' || !differences.some((lasting) => message.includes(lasting));
  const remarks = [
    ...differences.map((message) => ({ tone: 'bad' as const, reason: 'Lasting drift', message })),
    ...findings.filter(isNews).map((finding) => ({ tone: 'warn' as const, ...finding })),
  ];
  return (
    <Card title="Explanation" hint="Why each candidate is or is not an endpoint." class="reasons">
      {remarks.length > 0 && (
        <ul class="findings">
          {remarks.map(({ tone, reason, message }) => (
            <li class="note-line">
              <Sign tone={tone} />
              <span>
                <strong>{reason}</strong> {message}
              </span>
            </li>
          ))}
        </ul>
      )}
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
