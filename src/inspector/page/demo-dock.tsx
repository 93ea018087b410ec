import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { DemoStatus } from '../views/frame.ts';
import { hrefOf, type Place } from './place.ts';

export function DemoDock({ demo, place }: { demo: DemoStatus; place: Place }): JSX.Element | null {
  const { services, zones, narration } = demo;
  const [chosen, setChosen] = useState(place.key);
  const [refusal, setRefusal] = useState('');
  useEffect(() => setChosen((last) => place.key ?? last), [place.key]);
  useEffect(() => setRefusal(''), [narration]);
  const service = services.find(({ key }) => key === chosen) ?? services[0];
  if (!service) return null;
  const { key, replicas, types } = service;
  const typeFor = (among: readonly string[]): string | undefined =>
    among.find((name) => name === place.type) ?? among[0];

  const send = async (order: object): Promise<void> => {
    const body = JSON.stringify({ service: key, ...order });
    const response = await fetch('api/demo', { method: 'POST', headers: { 'content-type': 'application/json' }, body });
    setRefusal(response.ok ? '' : await response.text());
  };
  const control = (label: string, title: string, order: object): JSX.Element => (
    <button
      type="button"
      title={title}
      onClick={() => void send(order).catch(() => setRefusal('troupe does not answer.'))}
    >
      {label}
    </button>
  );
  const choose = (next: string): void => {
    setChosen(next);
    const type = typeFor(services.find((each) => each.key === next)?.types ?? []);
    if (place.key !== undefined && type) location.hash = hrefOf({ type, key: next });
  };
  const victim = place.key === undefined ? { type: typeFor(types), key } : place;
  const failed = zones.find((zone) => zone.failed);
  const zone = (failed ?? zones[0])?.name;
  return (
    <footer class="dock" aria-label="Demo controls">
      <strong>Demo</strong>
      <select
        aria-label="Service"
        title={service.about}
        value={key}
        onChange={({ currentTarget }) => choose(currentTarget.value)}
      >
        {services.map((each) => (
          <option value={each.key}>{each.key}</option>
        ))}
      </select>
      <span class="group">
        {control('Scale up', `Half as many again as its ${replicas}`, {
          action: 'scale',
          replicas: Math.ceil(replicas * 1.5) || 1,
        })}
        {control('Scale down', `Half of its ${replicas}`, { action: 'scale', replicas: Math.floor(replicas / 2) })}
        {control('Roll', 'Replace every Pod', { action: 'roll' })}
        {control('Tamper', 'Edit or delete one of its slices by hand', { action: 'tamper' })}
        {control('Crash', `Make the actor of ${victim.key} throw`, { action: 'crash', ...victim })}
      </span>
      <span class="group">
        {control(`${failed ? 'Restore' : 'Fail'} ${zone}`, "The zone's Nodes and Pods", {
          action: failed ? 'restoreZone' : 'failZone',
          zone,
        })}
        {control('Break the watch', 'Cut every watch, and force a new list', { action: 'breakWatch' })}
      </span>
      <output class={refusal ? 'refusal' : undefined}>{refusal || narration}</output>
    </footer>
  );
}
