import type { Transport, TransportRequest } from '../../../src/kube/transport.ts';
import type { CustomResource } from '../../../src/kube/admission/custom-rules.ts';
import type { Json } from '../../cluster/harness/api.ts';
import { eventually } from '../../cluster/harness/eventually.ts';

/** A server with a garbage collector, and the two things that its administrator can do. */
export interface Subject {
  transport: Transport;
  /** Expires the history of Secrets, at least. */
  compact(): unknown;
  register(resource: CustomResource): unknown;
}

export interface Reply {
  status: number;
  body: Json;
}

const GROUPS = new Map([
  ['EndpointSlice', 'discovery.k8s.io/v1'],
  ['Lease', 'coordination.k8s.io/v1'],
  ['Widget', 'contract.kube-troupe.dev/v1'],
]);

/** Speaks plain HTTP over a Transport, in a namespace of the current test's own. */
export class Client {
  namespace = '';
  #namespaces = 0;
  #watches = new AbortController();

  constructor(readonly subject: () => Subject) {}

  async enterNewNamespace() {
    this.namespace = `contract-${++this.#namespaces}`;
    await this.create({ kind: 'Namespace', metadata: { name: this.namespace } });
  }

  stopWatches() {
    this.#watches.abort();
    this.#watches = new AbortController();
  }

  path(kind: string, name = '', namespace = this.namespace) {
    const root = GROUPS.has(kind) ? `/apis/${GROUPS.get(kind)}` : '/api/v1';
    const scope = namespace && kind !== 'Node' && kind !== 'Namespace' ? `/namespaces/${namespace}` : '';
    return `${root}${scope}/${kind.toLowerCase().replace(/s?$/, 's')}${name && `/${name}`}`;
  }

  async send(method: TransportRequest['method'], path: string, body?: Json, overrides: Partial<TransportRequest> = {}) {
    const response = await this.subject().transport.send({
      method,
      path,
      accept: 'application/json',
      contentType: method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      body: JSON.stringify(body),
      ...overrides,
    });
    const chunks: Buffer[] = [];
    await response.read((chunk) => chunks.push(chunk));
    const text = Buffer.concat(chunks).toString();
    const isJson = response.headers['content-type'] === 'application/json';
    return { status: response.status, body: isJson ? JSON.parse(text) : text } as Reply;
  }

  /** Moves the object into the test's namespace. */
  post(object: Json, overrides?: Partial<TransportRequest>) {
    return this.send('POST', this.path(object.kind), local(object), overrides);
  }

  put(object: Json, subresource = '') {
    return this.send('PUT', this.#pathOf(object) + subresource, local(object));
  }

  patch(object: Json, patch: Json, subresource = '') {
    return this.send('PATCH', this.#pathOf(object) + subresource, patch);
  }

  delete(object: Json, options?: Json) {
    return this.send('DELETE', this.#pathOf(object), options);
  }

  get(object: Json) {
    return this.send('GET', this.#pathOf(object));
  }

  list(kind: string, query: Record<string, string> = {}) {
    return this.send('GET', `${this.path(kind)}?${new URLSearchParams(query).toString()}`);
  }

  async create(object: Json) {
    return ok(this.post(object));
  }

  /** Waits until the object no longer exists. */
  gone(object: Json) {
    return eventually(async () => (await this.get(object)).status === 404);
  }

  async watch(kind: string, query: Record<string, string>) {
    const path = `${this.path(kind)}?${new URLSearchParams({ watch: 'true', ...query }).toString()}`;
    const { signal } = this.#watches;
    const response = await this.subject().transport.send({ method: 'GET', path, accept: 'application/json', signal });
    const events: Json[] = [];
    let partial = '';
    const ended = response
      .read((chunk) => {
        const lines = (partial + chunk.toString()).split('\n');
        partial = lines.pop() ?? '';
        events.push(...lines.map((line) => JSON.parse(line)));
      })
      .then(
        () => 'ended',
        () => 'cut',
      );
    /** Waits for so many events, and gives each as "TYPE name". */
    const first = async (count: number) => {
      await eventually(() => events.length >= count);
      return events.slice(0, count).map(({ type, object }) => `${type} ${object.metadata.name}`);
    };
    return { status: response.status, events, ended, first };
  }

  #pathOf({ kind, metadata }: Json) {
    return this.path(kind, metadata.name);
  }
}

/** The body of a reply that must be a success. */
export async function ok(pending: Promise<Reply>): Promise<Json> {
  const { status, body } = await pending;
  if (status >= 300) throw new Error(`Refused with ${status}: ${JSON.stringify(body)}`);
  return body;
}

/** The distinct causes of a 422, such as "Invalid metadata.name"; for any other reply, its status. */
export function causesOf({ status, body }: Reply) {
  if (status !== 422) return status;
  const causes = body.details.causes.map(({ reason, field }: Json) => `${reason.replace('FieldValue', '')} ${field}`);
  return [...new Set<string>(causes)].sort().join(', ');
}

function local(object: Json) {
  const apiVersion = GROUPS.get(object.kind) ?? 'v1';
  return { apiVersion, ...object, metadata: { ...object.metadata, namespace: undefined } };
}
