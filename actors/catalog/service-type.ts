import {
  type ActorType,
  type Changes,
  children,
  type EndpointSlice,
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
import { explain } from './explain.ts';
import { type CatalogService, catalogServiceKind, GROUP } from './kinds.ts';
import type { Outside } from './outside.ts';
import { ownedListing, planListing } from './plan-listing.ts';
import { isManaged, type ServiceInputs, serviceInputs } from './service-inputs.ts';
import { ServiceView } from './service-view.ts';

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
    inputs: serviceInputs(guard),
    owns: { services, slices: ownedSlices(rules), listing: ownedListing, status: ownStatus },
    planner(scope, { clock }) {
      const differs = { services: services.differ(scope, clock), status: ownStatus.differ(scope, clock) };
      let view: ServiceView | undefined;
      return {
        plan(changes) {
          const { subject, inputs, owned } = scope;
          // The garbage collector removes what a deleted CatalogService owned.
          if (!subject) return {};
          const [listing] = owned.listing;
          if (!view || startsOver(subject, changes)) view = new ServiceView(subject, inputs, owned);
          else view.update(changes.inputs.workloads ?? [], inputs, owned.slices);
          // Until our Service exists, the name may turn out to be someone else's.
          const unsure = view.front.role === 'own' && !inputs.service && scope.mayWrite;
          return {
            services: differs.services.toward(view.front.services, subject, owned.services),
            slices: unsure ? {} : slicesFor(subject, view, inputs.service, owned.slices, rules),
            listing: planListing(subject, isManaged(subject) ? view.roster.listing : undefined, listing),
            status: unsure ? {} : differs.status.toward({ conditions: view.conditions }, subject, owned.status),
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
