import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { DemoStatus } from '../views/frame.ts';
import { type Place, serviceHref } from './place.ts';

interface Props {
  readonly demo: DemoStatus;
  readonly place: Place;
  /** The Service that the page is about, and the actor that it shows. */
  readonly about: { readonly service?: string; readonly type?: string };
  /** Why the controls would act blind. */
  readonly blind?: string;
}

/** On the page of a Service or an actor, the controls act on that one or not at all. */
export function DemoDock({ demo, place, about, blind }: Props): JSX.Element {
  const { services, zones, narration } = demo;
  const [chosen, setChosen] = useState<string | undefined>(undefined);
  const [refusal, setRefusal] = useState('');
  useEffect(() => setChosen((last) => about.service ?? last), [about.service]);
  useEffect(() => setRefusal(''), [narration]);
  const free = place.key === undefined;
  const service =
    services.find(({ key }) => key === (free ? chosen : about.service)) ?? (free ? services[0] : undefined);
  const { key, replicas = 0, types = [] } = service ?? {};
  const scales = service?.replicas !== undefined;

  const send = async (order: object): Promise<void> => {
    const body = JSON.stringify({ service: key, ...order });
    const response = await fetch('api/demo', { method: 'POST', headers: { 'content-type': 'application/json' }, body });
    setRefusal(response.ok ? '' : await response.text());
  };
  const control = (label: string, title: string, order: object, applies = true): JSX.Element => (
    <button
      type="button"
      title={title}
      disabled={!applies || blind !== undefined}
      onClick={() => void send(order).catch(() => setRefusal('troupe does not answer.'))}
    >
      {label}
    </button>
  );
  const choose = (next: string): void => {
    setChosen(next);
    if (!free) location.hash = serviceHref(next);
  };
  const victim = free
    ? { type: types.find((name) => name === place.type) ?? types[0], key }
    : { type: about.type, key: place.key };
  const failed = zones.find((zone) => zone.failed);
  const zone = (failed ?? zones[0])?.name;
  return (
    <footer class="dock" aria-label="Demo controls">
      <output class={refusal ? 'refusal' : undefined}>
        <strong>Demo</strong> {blind ?? (refusal || narration)}
      </output>
      <div class="controls">
        <select
          aria-label="Service"
          title={service?.about}
          value={key ?? ''}
          onChange={({ currentTarget }) => choose(currentTarget.value)}
        >
          {!service && <option value="">no Service</option>}
          {services.map((each) => (
            <option value={each.key}>{each.key}</option>
          ))}
        </select>
        {control(
          'Scale up',
          `Half as many again as its ${replicas}`,
          { action: 'scale', replicas: Math.ceil(replicas * 1.5) || 1 },
          scales,
        )}
        {control(
          'Scale down',
          `Half of its ${replicas}`,
          { action: 'scale', replicas: Math.floor(replicas / 2) },
          scales,
        )}
        {control('Roll', 'Replace every Pod with a good revision', { action: 'roll' }, scales)}
        {control('Bad rollout', 'Replace every Pod with a revision that fails', { action: 'rollBadly' }, scales)}
        {control('Tamper', 'Edit or delete one of its slices by hand', { action: 'tamper' }, service !== undefined)}
        {control(
          'Crash',
          `Make the actor of ${victim.key} throw`,
          { action: 'crash', ...victim },
          victim.type !== undefined,
        )}
        {control(`${failed ? 'Restore' : 'Fail'} ${zone}`, "The zone's Nodes and Pods", {
          action: failed ? 'restoreZone' : 'failZone',
          zone,
        })}
        {control('Break the watch', 'Cut every watch for ten seconds', { action: 'breakWatch' })}
      </div>
    </footer>
  );
}
