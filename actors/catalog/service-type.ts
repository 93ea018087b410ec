import {
  type ActorType,
  children,
  defineActor,
  endpointSlices,
  isHeadless,
  namesake,
  serviceKind,
  status,
} from 'kube-troupe';
import { tellTraffic } from '../service/traffic.ts';
import type { Problem } from './destinations.ts';
import { explain } from './explain.ts';
import { withTiers } from './explain-tiers.ts';
import { MANAGED_LABEL } from './hand-written.ts';
import { catalogServiceKind, GROUP, type ServiceEndpoints, serviceEndpointsKind } from './kinds.ts';
import { metrics } from './metrics.ts';
import type { Outside } from './outside.ts';
import { clashesWith, isManaged, serviceInputs } from './service-inputs.ts';
import { catalogServiceMachine, tellTier } from './service-states.ts';
import { ServiceView } from './service-view.ts';
import { tierName } from './tiers.ts';
import { onsets, withdrawals } from './warnings.ts';

const HEADLESS = { 'service.kubernetes.io/headless': '' };

/** A ServiceEndpoints is rewritten whole, and no traffic follows it, so a long one waits between writes. */
const LONG_LISTING = { endpoints: 50, everyMs: 1000 };

function listingWaitMs(stored: ServiceEndpoints | undefined, now: number, writtenAt = -Infinity): number {
  const isLong = (stored?.spec?.endpoints?.length ?? 0) > LONG_LISTING.endpoints;
  return isLong && now >= writtenAt ? writtenAt + LONG_LISTING.everyMs - now : 0;
}

/** Publishes each CatalogService as a Service, its slices and its ServiceEndpoints. */
export function serviceType({ guard, veto }: Outside, limit: number): ActorType {
  return defineActor({
    name: 'catalog',
    subject: catalogServiceKind,
    optional: true,
    veto,
    metrics: [metrics.holding, metrics.tier],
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
    states: catalogServiceMachine,
    context: (): { view?: ServiceView; judged?: readonly Problem[]; awaited?: number; listedAt?: number } => ({}),
    desired(scope) {
      const { subject, inputs, owned, mayWrite, changes, context } = scope;
      const { workloads = [], ...others } = changes.inputs;
      const goesOn = !changes.subject && Object.keys(others).length === 0 && isManaged(subject);
      const due = scope.state.tier === 'returning' ? context.awaited : undefined;
      const before = context.view?.choice.serving;
      if (goesOn && context.view?.listingClashes === clashesWith(subject, owned.listing[0])) {
        context.view.update(workloads, inputs, owned, due);
      } else context.view = new ServiceView(subject, inputs, owned, mayWrite, due, context.view);
      const { status, members, front, choice } = context.view;
      const { serving = 0 } = choice;
      tellTier(scope, choice);
      context.awaited = choice.awaited ?? due;
      const step = serving - (before ?? choice.current ?? 0);
      if (step !== 0)
        scope.event('Normal', step > 0 ? 'FailedOver' : 'FailedBack', `the traffic goes to spec.${tierName(serving)}`);
      const endpoints = front.role === 'clash' ? [] : members.endpoints;
      tellTraffic(scope, endpoints);
      const labels = { catalog_service: `${scope.namespace}/${scope.name}` };
      scope.measure(metrics.holding, Number(members.isHolding), labels);
      scope.measure(metrics.tier, serving, labels);
      const refused = members.problems === context.judged ? [] : withdrawals(members.problems, owned.slices);
      context.judged = members.problems;
      for (const warning of [...refused, ...onsets(status.conditions, subject.status?.conditions)])
        scope.event('Warning', ...warning);
      const lists = isManaged(subject) && !context.view.listingClashes;
      const waitMs =
        lists && goesOn && !changes.owned ? listingWaitMs(owned.listing[0], scope.now, context.listedAt) : 0;
      if (waitMs > 0) scope.requeueAfter(waitMs);
      const always = { services: front.services, listing: waitMs > 0 ? undefined : lists ? members.listing : null };
      // Until our Service exists, the name may turn out to be someone else's.
      if (front.role === 'own' && !inputs.service && mayWrite) return always;
      const slices = { endpoints, service: inputs.service, labels: front.headless ? HEADLESS : {} };
      return { ...always, slices, status };
    },
    written({ context, now }, { made }) {
      if (made.some(({ after }) => after?.kind === serviceEndpointsKind.kind)) context.listedAt = now;
    },
    explain({ subject, inputs, owned }) {
      const view = new ServiceView(subject, inputs, owned, false);
      const said = explain(subject, inputs, view);
      return subject.spec?.backups ? withTiers(said, subject, view) : said;
    },
  });
}
