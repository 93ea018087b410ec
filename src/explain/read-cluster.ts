import { endpointSliceKind } from '../kube/kinds/endpoint-slice.ts';
import { endpointsKind } from '../kube/kinds/endpoints.ts';
import { nodeKind } from '../kube/kinds/node.ts';
import { type Pod, podKind } from '../kube/kinds/pod.ts';
import { serviceKind } from '../kube/kinds/service.ts';
import type { ApiClient, ListQuery } from '../kube/api-client.ts';
import { ApiError } from '../kube/api-error.ts';
import type { Kind, View } from '../kube/kind.ts';
import type { ActorType } from '../runtime/actor-type.ts';
import type { Actor } from '../runtime/actor/actor.ts';
import type { SubjectName } from '../kube/kind.ts';
import { findActors } from '../runtime/root/rehearse.ts';
import type { Selection } from '../runtime/inputs/selected.ts';
import { wantsAutoHints } from '../endpoints/slices/hints/hint-settings.ts';
import { SERVICE_NAME_LABEL } from '../endpoints/slices/slice-labels.ts';
import { decoderOf, Inventory } from './inventory.ts';
import { workloadKinds } from './workload-kinds.ts';

/** Beyond this many, one list is quicker than a request for each. */
const MOST_NODES_BY_NAME = 50;

export function kindsOf(types: readonly ActorType[]): Kind[] {
  return [...new Set(types.flatMap(({ kinds }) => kinds))];
}

/** All that the types read in the namespaces, or everywhere if none is given. Only Nodes and optional types' kinds may be refused. */
export async function readCluster(
  client: ApiClient,
  types: readonly ActorType[],
  namespaces: readonly string[],
): Promise<Inventory> {
  const inventory = new Inventory();
  const required = kindsOf(types.filter(({ optional }) => !optional)).filter((kind) => kind !== nodeKind);
  await Promise.all(
    kindsOf(types).map((kind) => {
      const scopes = kind.namespaced && namespaces.length > 0 ? namespaces : [''];
      const lists = Promise.all(scopes.map((namespace) => list(client, kind, { namespace })));
      return fill(
        inventory,
        kind,
        lists.then((each) => each.flat()),
        required.includes(kind),
      );
    }),
  );
  if (!inventory.knows(nodeKind)) inventory.assumeNodes();
  return inventory;
}

/** What bears on one Service: objects of its namespace, and what its actors need outside it. Only Services and Pods are required. */
export async function readAround(
  client: ApiClient,
  types: readonly ActorType[],
  subject: SubjectName,
): Promise<Inventory> {
  const inventory = new Inventory();
  const { namespace, name } = subject;
  const inputKinds = types.flatMap(({ inputs }) => Object.values(inputs).flatMap(({ kinds }) => kinds));
  const narrowed = new Map<Kind, ListQuery>([
    [endpointSliceKind, { labelSelector: `${SERVICE_NAME_LABEL}=${name}` }],
    [endpointsKind, { fieldSelector: `metadata.name=${name}` }],
  ]);
  const read = (kind: Kind): Promise<void> => {
    const query = {
      namespace: kind.namespaced ? namespace : '',
      ...(!inputKinds.includes(kind) && narrowed.get(kind)),
    };
    return fill(inventory, kind, list(client, kind, query), kind === serviceKind || kind === podKind);
  };
  const kinds = new Set([serviceKind, endpointSliceKind, ...kindsOf(types)]);
  await Promise.all([...kinds].filter(({ namespaced }) => namespaced).map(read));

  const actors = findActors(types, inventory.storeOf, subject).filter(({ wanted }) => wanted);
  const selections = actors.map(selectedPods);
  const pods = selections.flatMap((each) => each ?? []);
  const service = inventory.storeOf(serviceKind).get(namespace, name);
  const needsAll =
    (service && wantsAutoHints(service)) ||
    actors.some(({ type }, at) => type.kinds.includes(nodeKind) && !selections[at]);
  const names = needsAll ? undefined : new Set(pods.map(({ nodeName }) => nodeName).filter(Boolean));
  await Promise.all([
    fill(inventory, nodeKind, readNodes(client, names), false),
    ...kindsOf(actors.map(({ type }) => type))
      .filter((kind) => !kind.namespaced && kind !== nodeKind)
      .map(read),
    ...(pods.length === 0 && selections.some(Boolean) ? workloadKinds.map(read) : []),
  ]);
  if (!inventory.knows(nodeKind)) inventory.assumeNodes();
  return inventory;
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
  if (!names || names.size > MOST_NODES_BY_NAME) return await list(client, nodeKind, {});
  try {
    const nodes = await Promise.all([...names].map((name) => client.get(nodeKind, '', name)));
    return nodes.filter((node) => node !== undefined);
  } catch (error) {
    // A role may grant `list` without `get`.
    if (error instanceof ApiError && error.status === 403) return await list(client, nodeKind, {});
    throw error;
  }
}

async function list(client: ApiClient, kind: Kind, query: ListQuery): Promise<View[]> {
  return (await client.list(decoderOf(kind), query)).items;
}

async function fill(inventory: Inventory, kind: Kind, reading: Promise<View[]>, required: boolean): Promise<void> {
  try {
    inventory.add(kind, await reading);
  } catch (error) {
    if (required || !(error instanceof ApiError) || ![403, 404].includes(error.status)) throw error;
    if (error.status === 403) inventory.forbidden.set(kind, error.message);
  }
}
