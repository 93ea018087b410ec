import type { JSX } from 'preact';
import type { ActorDetail, Pairs } from '../views/frame.ts';
import { Card, Empty } from './parts.tsx';

export function SubjectCard({ subject }: Pick<ActorDetail, 'subject'>): JSX.Element {
  return (
    <Card title={subject.kind} hint="As the actor sees it.">
      {subject.exists ? (
        <dl class="pairs">
          <PairList name="Labels" pairs={subject.labels} />
          <PairList name="Annotations" pairs={subject.annotations} />
        </dl>
      ) : (
        <Empty title="It does not exist">The actor stays while it owns objects.</Empty>
      )}
    </Card>
  );
}

function PairList({ name, pairs }: { name: string; pairs: Pairs }): JSX.Element {
  return (
    <>
      <dt>{name}</dt>
      <dd>
        {pairs.length === 0 && <span class="quiet">none to show</span>}
        {pairs.map(([key, value]) => (
          <code>
            {key}: {value}
          </code>
        ))}
      </dd>
    </>
  );
}
