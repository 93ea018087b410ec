import { wantsAutoHints } from '../endpoints/slices/hints/hint-settings.ts';
import type { ApiClient, ListQuery } from '../kube/api-client.ts';
import { ApiError } from '../kube/api-error.ts';
import type { Kind, View } from '../kube/kind.ts';
import { endpointSliceKind } from '../kube/kinds/endpoint-slice.ts';
import { endpointsKind } from '../kube/kinds/endpoints.ts';
import { nodeKind } from '../kube/kinds/node.ts';
import { type Pod, podKind } from '../kube/kinds/pod.ts';
import { serviceKind } from '../kube/kinds/service.ts';
import { isCustom } from '../kube/resource-name.ts';
import type { ActorType } from '../runtime/actor-type.ts';
import type { Actor } from '../runtime/actor/actor.ts';
import type { Selection } from '../runtime/inputs/selected.ts';
import { findActors } from '../runtime/root/rehearse.ts';
import type { Scope } from './check/check-all.ts';
import { localPolicies } from './check/local-traffic.ts';
import { Namespace } from './check/namespace.ts';
import { Inventory, wired } from './inventory.ts';
import type { CheckKind } from './kinds/check-kind.ts';
import { eventKind } from './kinds/event.ts';
import { networkPolicyKind } from './kinds/network-policy.ts';
import { routeKinds } from './kinds/route.ts';
import { workloadKinds } from './kinds/workload.ts';

/** Beyond this many Nodes or namespaces, one list is quicker than a request for each. */
const MOST_REQUESTS = 50;
/** Pods are the longest list by far, and the wait between its pages holds up the answer. */
const PODS_PER_PAGE = 2500;

export function kindsOf(types: readonly ActorType[]): Kind[] {
  return [...new Set(types.flatMap(({ kinds }) => kinds))];
}

/** What the rules and the types' explanations read. */
export function kindsToCheck(types: readonly ActorType[]): Kind[] {
  const own = [serviceKind, podKind, nodeKind, endpointSliceKind, endpointsKind];
  return [...new Set([...own, ...kindsOf(types), ...workloadKinds, ...routeKinds, networkPolicyKind, eventKind])];
}

/** All that the types read in the namespaces, or everywhere if none is given. Only Nodes and optional types' kinds may be refused. */
export async function readToPlan(
  client: ApiClient,
  types: readonly ActorType[],
  namespaces: readonly string[],
): Promise<Inventory> {
  const inventory = new Inventory();
  const required = kindsOf(types.filter(({ optional }) => !optional)).filter((kind) => kind !== nodeKind);
  await Promise.all(
    kindsOf(types).map((kind) => fill(inventory, kind, listIn(client, kind, namespaces), required.includes(kind))),
  );
  if (!inventory.knows(nodeKind)) inventory.assumeNodes();
  return inventory;
}

/** What bears on the Services in the scope. Only Services are required, and to explain one of them, Pods. */
export async function readToCheck(client: ApiClient, types: readonly ActorType[], scope: Scope): Promise<Inventory> {
  const { namespace = '', name } = scope;
  const inventory = new Inventory({ namespace });
  const read = (kind: Kind): Promise<void> => {
    const query = kind === podKind ? { pageSize: PODS_PER_PAGE, readsAhead: true } : {};
    const required = kind === serviceKind || (kind === podKind && name !== undefined);
    return fill(inventory, kind, listIn(client, wired(kind), namespace ? [namespace] : [], query), required);
  };
  const kinds = kindsToCheck(types).filter((kind) => kind !== eventKind);
  await Promise.all(kinds.filter((kind) => kind.namespaced || name === undefined).map(read));
  if (name !== undefined) {
    const actors = findActors(types, inventory.storeOf, { namespace, name }).filter(({ wanted }) => wanted);
    await Promise.all([
      fill(inventory, nodeKind, readNodes(client, nodesFor(actors, inventory, namespace, name)), false),
      ...kindsOf(actors.map(({ type }) => type))
        .filter((kind) => !kind.namespaced && kind !== nodeKind)
        .map(read),
    ]);
  }
  const troubled = (namespace ? [namespace] : inventory.namespaces()).filter((each) => isTroubled(inventory, each));
  if (troubled.length > 0) {
    const events = listIn(client, eventKind, troubled.length > MOST_REQUESTS ? [] : troubled, {
      fieldSelector: 'type=Warning',
    });
    await fill(inventory, eventKind, events, false);
  }
  if (!inventory.knows(nodeKind)) inventory.assumeNodes();
  await noteForbidden(client, inventory, types);
  return inventory;
}

/** One of its Services selects something, and no ready Pod. Events are many, so only then are they read. */
function isTroubled(inventory: Inventory, name: string): boolean {
  const namespace = Namespace.in(inventory, name);
  return namespace
    .all(serviceKind)
    .map((service) => namespace.backendsOf(service).filter(({ workload }) => workload?.replicas !== 0))
    .some((backends) => backends.length > 0 && !backends.some(({ pods }) => pods.some(({ ready }) => ready)));
}

async function noteForbidden(
  client: ApiClient,
  { forbidden, notes, serves }: Inventory,
  types: readonly ActorType[],
): Promise<void> {
  const needed = kindsToCheck(types.filter(serves));
  // The server checks rights first, so it also refuses a kind that it does not have.
  const exists = async (kind: Kind): Promise<boolean> =>
    !kind.apiVersion.includes('/') ||
    (await Promise.all(versionsOf(kind).map((each) => client.serves(each).catch(() => true)))).includes(true);
  // An optional type that is not installed has no use for its other kinds.
  const refused = kindsToCheck(types).filter(
    (kind) => forbidden.has(kind) && (isCustom(kind) || needed.includes(kind)),
  );
  const served = await Promise.all(refused.map(exists));
  const plurals = refused.filter((_, at) => served[at]).map(({ plural }) => plural);
  if (plurals.length === 0) return;
  const message = `You may not list ${plurals.join(', ')}, so they are left out of account.`;
  notes.push({ severity: 'info', reason: 'Forbidden', message });
}

/** The names of the Nodes that one Service's explanation needs; undefined for all. */
function nodesFor(
  actors: readonly Actor[],
  inventory: Inventory,
  namespace: string,
  name: string,
): Set<string> | undefined {
  const service = inventory.storeOf(serviceKind).get(namespace, name);
  const selections = actors.map(selectedPods);
  if (service && (wantsAutoHints(service) || localPolicies(service).length > 0)) return undefined;
  if (actors.some(({ type }, at) => type.kinds.includes(nodeKind) && !selections[at])) return undefined;
  const backends = service ? Namespace.in(inventory, namespace).backendsOf(service) : [];
  const pods = [...selections.flatMap((each) => each ?? []), ...backends.flatMap((each) => each.pods)];
  return new Set(pods.map(({ nodeName }) => nodeName).filter(Boolean));
}

/** Undefined if the actor has no selection of Pods. */
function selectedPods(actor: Actor): Pod[] | undefined {
  const names = Object.entries(actor.type.inputs).flatMap(([name, input]) =>
    'kind' in input && input.kind === podKind ? [name] : [],
  );
  if (names.length === 0) return undefined;
  try {
    return names.flatMap((name) => (actor.inputs[name] as Selection<Pod>).all());
  } catch {
    // Its selector is faulty, which its explanation will say.
    return [];
  }
}

/** The named Nodes at least, or all of them. */
async function readNodes(client: ApiClient, names: ReadonlySet<string> | undefined): Promise<View[]> {
  if (!names || names.size > MOST_REQUESTS) return await listIn(client, nodeKind, []);
  try {
    const nodes = await Promise.all([...names].map((name) => client.get(nodeKind, '', name)));
    return nodes.filter((node) => node !== undefined);
  } catch (error) {
    // A role may grant `list` without `get`.
    if (error instanceof ApiError && error.status === 403) return await listIn(client, nodeKind, []);
    throw error;
  }
}

function versionsOf(kind: CheckKind): Kind[] {
  return [kind, ...(kind.otherVersions ?? []).map((apiVersion) => ({ ...kind, apiVersion }))];
}

/** In pages, from the first version that the cluster serves. No namespace means all. */
async function listIn(
  client: ApiClient,
  kind: Kind,
  namespaces: readonly string[],
  query: ListQuery = {},
): Promise<View[]> {
  const scopes = kind.namespaced && namespaces.length > 0 ? namespaces : [''];
  const list = async ([version = kind, ...others]: readonly Kind[]): Promise<View[]> => {
    try {
      const lists = await Promise.all(scopes.map((namespace) => client.list(version, { ...query, namespace })));
      return lists.flatMap(({ items }) => items);
    } catch (error) {
      if (others.length > 0 && error instanceof ApiError && error.status === 404) return await list(others);
      throw error;
    }
  };
  return await list(versionsOf(kind));
}

async function fill(inventory: Inventory, kind: Kind, reading: Promise<View[]>, required: boolean): Promise<void> {
  try {
    inventory.add(kind, await reading);
  } catch (error) {
    if (required || !(error instanceof ApiError) || ![403, 404].includes(error.status)) throw error;
    if (error.status === 403) inventory.forbidden.set(kind, error.message);
  }
}
