import {
  type ActorType,
  children,
  defineActor,
  endpointSlices,
  isHeadless,
  type Metric,
  namesake,
  serviceKind,
  status,
} from 'kube-troupe';
import { createMachine } from 'xstate';
import { tellTraffic, traffic } from '../service/traffic.ts';
import type { Problem } from './destinations.ts';
import { explain } from './explain.ts';
import { MANAGED_LABEL } from './hand-written.ts';
import { catalogServiceKind, GROUP, serviceEndpointsKind } from './kinds.ts';
import type { Outside } from './outside.ts';
import { clashesWith, isManaged, serviceInputs } from './service-inputs.ts';
import { ServiceView } from './service-view.ts';
import { onsets, withdrawals } from './warnings.ts';

const holding: Metric = {
  type: 'gauge',
  name: 'troupe_catalog_holding_last_good',
  help: '1 for each CatalogService whose endpoints stay ready although no probe gets an answer.',
  labels: ['catalog_service'],
};

const HEADLESS = { 'service.kubernetes.io/headless': '' };

/** Publishes each CatalogService as a Service, its slices and its ServiceEndpoints. */
export function serviceType({ guard, veto }: Outside, limit: number): ActorType {
  return defineActor({
    name: 'catalog',
    subject: catalogServiceKind,
    optional: true,
    veto,
    metrics: [holding],
    inputs: (kit) => serviceInputs(kit, guard(kit)),
    owns: {
      // A Service cannot gain or lose its cluster IP, and one that was made an ExternalName can have none.
      services: children(serviceKind, {
        recreate: (live, { spec }) =>
          live.spec.type === 'ExternalName' || isHeadless(live) !== (spec?.clusterIP === 'None'),
      }),
      slices: endpointSlices({ managedBy: GROUP, limit }),
      listing: namesake(serviceEndpointsKind, { [MANAGED_LABEL]: 'true' }),
      status: status(catalogServiceKind),
    },
    states: createMachine({ id: 'catalog', type: 'parallel', states: { traffic } }),
    context: (): { view?: ServiceView; judged?: readonly Problem[] } => ({}),
    desired(scope) {
      const { subject, inputs, owned, mayWrite, changes, context } = scope;
      const { workloads = [], ...others } = changes.inputs;
      const goesOn = !changes.subject && Object.keys(others).length === 0 && isManaged(subject);
      if (goesOn && context.view?.listingClashes === clashesWith(subject, owned.listing[0])) {
        context.view.update(workloads, inputs, owned.slices);
      } else context.view = new ServiceView(subject, inputs, owned, mayWrite);
      const { conditions, members, front } = context.view;
      const endpoints = front.role === 'clash' ? [] : members.endpoints;
      tellTraffic(scope, endpoints);
      scope.measure(holding, Number(members.isHolding), { catalog_service: `${scope.namespace}/${scope.name}` });
      const refused = members.problems === context.judged ? [] : withdrawals(members.problems, owned.slices);
      context.judged = members.problems;
      for (const warning of [...refused, ...onsets(conditions, subject.status?.conditions)])
        scope.event('Warning', ...warning);
      const lists = isManaged(subject) && !context.view.listingClashes;
      const always = { services: front.services, listing: lists ? members.listing : null };
      // Until our Service exists, the name may turn out to be someone else's.
      if (front.role === 'own' && !inputs.service && mayWrite) return always;
      const slices = { endpoints, service: inputs.service, labels: front.headless ? HEADLESS : {} };
      return { ...always, slices, status: { conditions } };
    },
    explain: ({ subject, inputs, owned }) => explain(subject, inputs, owned),
  });
}
