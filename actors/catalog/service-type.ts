import {
  type ActorType,
  type Changes,
  children,
  type EndpointSlice,
  type Metric,
  type Service,
  serviceKind,
  status,
} from 'kube-troupe';
import {
  controllerReference,
  definePlanner,
  HEADLESS_LABEL,
  hintPolicyOf,
  isHeadless,
  ownedSlices,
  planSlices,
  type SliceChangeset,
  type SliceRules,
  sliceTemplate,
} from 'kube-troupe/unstable';
import type { Problem } from './destinations.ts';
import { explain } from './explain.ts';
import { type CatalogService, catalogServiceKind, GROUP } from './kinds.ts';
import type { Outside } from './outside.ts';
import { ownedListing, planListing } from './plan-listing.ts';
import { clashesWith, isManaged, type ServiceInputs, serviceInputs } from './service-inputs.ts';
import { ServiceView } from './service-view.ts';
import { onsets, withdrawals } from './warnings.ts';

const holding: Metric = {
  type: 'gauge',
  name: 'troupe_catalog_holding_last_good',
  help: '1 for each CatalogService whose endpoints stay ready although no probe gets an answer.',
  labels: ['catalog_service'],
};

const declared = { name: 'catalog', subject: catalogServiceKind };
/** A Service cannot gain or lose its cluster IP, and one that was made an ExternalName can have none. */
const services = children(serviceKind, {
  recreate: (live, { spec }) => live.spec.type === 'ExternalName' || isHeadless(live) !== (spec?.clusterIP === 'None'),
}).bind(declared);
const ownStatus = status(catalogServiceKind).bind(declared);

/** Publishes each CatalogService as a Service, its slices and its ServiceEndpoints. */
export function serviceType({ guard }: Outside, limit: number): ActorType {
  const rules = { managedBy: GROUP, limit };
  return definePlanner({
    ...declared,
    optional: true,
    metrics: [holding],
    inputs: serviceInputs(guard),
    owns: { services, slices: ownedSlices(rules), listing: ownedListing, status: ownStatus },
    planner(scope, { clock }) {
      const differs = { services: services.differ(scope, clock), status: ownStatus.differ(scope, clock) };
      let view: ServiceView | undefined;
      let judged: readonly Problem[] | undefined;
      const measure = (holds: boolean): void =>
        scope.measure(holding, Number(holds), { catalog_service: `${scope.namespace}/${scope.name}` });
      return {
        plan(changes) {
          const { subject, inputs, owned, mayWrite } = scope;
          if (!subject) measure(false);
          // The garbage collector removes what a deleted CatalogService owned.
          if (!subject) return {};
          const [listing] = owned.listing;
          if (view?.mayWrite !== mayWrite || view.listingClashes !== clashesWith(subject, listing)) view = undefined;
          if (!view || startsOver(subject, changes)) view = new ServiceView(subject, inputs, owned, mayWrite);
          else view.update(changes.inputs.workloads ?? [], inputs, owned.slices);
          const { conditions, roster } = view;
          measure(roster.isHolding);
          const refused = roster.problems === judged ? [] : withdrawals((judged = roster.problems), owned.slices);
          for (const warning of [...refused, ...onsets(conditions, subject.status?.conditions)])
            scope.event('Warning', ...warning);
          // Until our Service exists, the name may turn out to be someone else's.
          const unsure = view.front.role === 'own' && !inputs.service && mayWrite;
          return {
            services: differs.services.toward(view.front.services, subject, owned.services),
            slices: unsure ? {} : slicesFor(subject, view, inputs.service, owned.slices, rules),
            listing: planListing(subject, isManaged(subject) ? roster.listing : undefined, listing),
            status: unsure ? {} : differs.status.toward({ conditions }, subject, owned.status),
          };
        },
        report({ result, failures: [failure] }) {
          if (result === 'failed' && failure) scope.event('Warning', 'WriteFailed', failure.error.message);
        },
      };
    },
    explain: ({ subject, inputs, owned }) => (subject ? explain(subject, inputs, owned) : {}),
  });
}

function startsOver(subject: CatalogService, { inputs, ...changed }: Changes<ServiceInputs>): boolean {
  return changed.subject || inputs.guard !== undefined || inputs.service !== undefined || !isManaged(subject);
}

function slicesFor(
  subject: CatalogService,
  { front, roster }: ServiceView,
  service: Service | undefined,
  slices: readonly EndpointSlice[],
  rules: SliceRules,
): SliceChangeset {
  if (front.role === 'clash') return { delete: slices };
  const { namespace, name, deletionTimestamp } = subject.metadata;
  const owner = controllerReference(catalogServiceKind, subject);
  const template = sliceTemplate({
    rules,
    namespace,
    service: name,
    owner,
    labels: front.headless ? { [HEADLESS_LABEL]: '' } : {},
  });
  return planSlices({
    template,
    slices,
    families: Object.keys(roster.ledgers),
    pack: (family, existing) =>
      roster.ledgers[family === 'IPv6' ? 'IPv6' : 'IPv4'].pack(template, existing, (key) =>
        roster.wantedOf(key, front.headless),
      ),
    hints: service && hintPolicyOf(service, undefined),
    withoutAdding: deletionTimestamp !== undefined,
  }).changeset;
}
