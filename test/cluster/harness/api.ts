import { type ClientHttp2Session, type ClientHttp2Stream, connect } from 'node:http2';
import {
  type NodeOptions,
  nodeObject,
  type PodOptions,
  type PodState,
  podObject,
  podStatus,
  readyCondition,
} from './fixtures.ts';

/** An object as it is on the wire. */
export type Json = any;

export interface Watch {
  /** Everything received so far, bookmarks aside. */
  events: { type: string; object: Json }[];
  /** What the watch started from. */
  initial: Json[];
  /** Settles when the watch is over, whoever ended it. */
  ended: Promise<unknown>;
  stop: () => void;
}

export class ApiError extends Error {
  constructor(
    readonly code: number,
    request: string,
    readonly body: string,
  ) {
    super(`${request} answered ${code}: ${body}`);
  }
}

/** The server drops a watcher that holds it up, which a busy process with HTTP/2's default of 64 KB soon would. */
const WINDOW = 2 ** 26;

const GROUPS = new Map([
  ['endpointslices', 'discovery.k8s.io/v1'],
  ['leases', 'coordination.k8s.io/v1'],
  ['customresourcedefinitions', 'apiextensions.k8s.io/v1'],
  ...['roles', 'rolebindings', 'clusterroles', 'clusterrolebindings'].map(
    (plural) => [plural, 'rbac.authorization.k8s.io/v1'] as const,
  ),
]);

/** `resource` is a well-known plural such as `pods`, or `group/version/plural`. An empty namespace means none or all. */
function pathOf(resource: string, namespace: string, name = '', query: Record<string, string> = {}): string {
  const slash = resource.lastIndexOf('/');
  const group = slash < 0 ? GROUPS.get(resource) : resource.slice(0, slash);
  const parts = [group ? `/apis/${group}` : '/api/v1', namespace && `namespaces/${namespace}`];
  const search = new URLSearchParams(query).toString();
  return [...parts, resource.slice(slash + 1), name].filter(Boolean).join('/') + (search && `?${search}`);
}

/** A JSON client that shares no code with the product, so that it can judge it. */
export class Api {
  #session?: ClientHttp2Session;
  #namespaces = 0;

  constructor(private readonly server: { url: string; ca: string; token: string }) {}

  /** Any request. Gives the parsed JSON, or else the text; throws `ApiError` unless the status is 2xx. */
  request(method: string, path: string, body?: Json, contentType = 'application/json'): Promise<Json> {
    return new Promise((resolve, reject) => {
      const stream = this.#open(method, path, { 'content-type': contentType }).setEncoding('utf8').on('error', reject);
      stream.on('close', () => stream.readableEnded || reject(new Error(`${method} ${path} was cut off`)));
      stream.on('response', (headers) => {
        let text = '';
        stream.on('data', (chunk) => (text += chunk));
        stream.on('end', () => {
          const code = Number(headers[':status']);
          if (code >= 300) return reject(new ApiError(code, `${method} ${path}`, text));
          try {
            resolve(headers['content-type']?.startsWith('application/json') ? JSON.parse(text) : text);
          } catch (error) {
            reject(error);
          }
        });
      });
      stream.end(body === undefined ? undefined : JSON.stringify(body));
    });
  }

  create(resource: string, namespace: string, object: Json): Promise<Json> {
    return this.request('POST', pathOf(resource, namespace), object);
  }

  get(resource: string, namespace: string, name: string): Promise<Json> {
    return this.request('GET', pathOf(resource, namespace, name));
  }

  async list(resource: string, namespace = '', query?: Record<string, string>): Promise<Json[]> {
    return (await this.request('GET', pathOf(resource, namespace, '', query))).items;
  }

  /** A merge patch, or a JSON Patch if `patch` is an array. `name` may end in `/status`. */
  patch(resource: string, namespace: string, name: string, patch: Json): Promise<Json> {
    const type = Array.isArray(patch) ? 'application/json-patch+json' : 'application/merge-patch+json';
    return this.request('PATCH', pathOf(resource, namespace, name), patch, type);
  }

  put(resource: string, namespace: string, object: Json): Promise<Json> {
    return this.request('PUT', pathOf(resource, namespace, object.metadata.name), object);
  }

  /** Deletes at once. With `{ gracePeriodSeconds: 30 }`, a Pod that has a Node stays, terminating. */
  delete(resource: string, namespace: string, name: string, options: Json = { gracePeriodSeconds: 0 }): Promise<Json> {
    return this.request('DELETE', pathOf(resource, namespace, name), options);
  }

  /** Lists, then records every later change. It resumes a watch that the server ends, as it does a slow one, but no other. */
  async watch(resource: string, namespace = '', onEvent?: (event: Watch['events'][number]) => void): Promise<Watch> {
    const { items, metadata } = await this.request('GET', pathOf(resource, namespace));
    const events: Watch['events'] = [];
    const query = { watch: 'true', resourceVersion: metadata.resourceVersion };
    let stream: ClientHttp2Stream;
    let goesOn = true;
    const follow = async (): Promise<void> => {
      let rest = '';
      stream = this.#open('GET', pathOf(resource, namespace, '', query))
        .setEncoding('utf8')
        .end();
      stream.on('response', (headers) => (goesOn &&= headers[':status'] === 200)).on('error', () => (goesOn = false));
      stream.on('data', (chunk) => {
        const lines = (rest + chunk).split('\n');
        rest = lines.pop() ?? '';
        for (const event of lines.map((line) => JSON.parse(line))) {
          goesOn &&= event.type !== 'ERROR';
          query.resourceVersion = event.object.metadata.resourceVersion;
          events.push(event);
          onEvent?.(event);
        }
      });
      await new Promise((resolve) => stream.on('close', resolve));
      if (goesOn && !stream.rstCode && this.#session?.closed === false && !this.#session.destroyed) await follow();
    };
    const ended = follow();
    await new Promise((resolve, reject) => stream.on('response', resolve).on('error', reject));
    const stop = () => {
      goesOn = false;
      stream.close();
    };
    return { events, initial: items, ended, stop };
  }

  /** A GET in protobuf. The stream gives the body's bytes. */
  protobuf(path: string): ClientHttp2Stream {
    return this.#open('GET', path, { accept: 'application/vnd.kubernetes.protobuf' }).end();
  }

  /** Creates a namespace that nothing has used yet, and gives its name. */
  async createNamespace(prefix = 'test'): Promise<string> {
    const name = `${prefix}-${++this.#namespaces}`;
    await this.create('namespaces', '', { metadata: { name } });
    return name;
  }

  createNode(options: NodeOptions): Promise<Json> {
    return this.create('nodes', '', nodeObject(options));
  }

  /** Creates the Pod and then, as a kubelet would, its status. */
  async createPod(namespace: string, options: PodOptions): Promise<Json> {
    await this.create('pods', namespace, podObject(options));
    return this.patch('pods', namespace, `${options.name}/status`, { status: podStatus(options) });
  }

  /** Changes only what `state` names. */
  setPod(namespace: string, name: string, { ready, phase, since }: PodState): Promise<Json> {
    const conditions = ready === undefined ? undefined : [readyCondition(ready, since)];
    return this.patch('pods', namespace, `${name}/status`, { status: { phase, conditions } });
  }

  /** By default the Service selects `app: <name>` and has one port, http, from 80 to 8080. */
  createService(namespace: string, name: string, spec: Json = {}, metadata: Json = {}): Promise<Json> {
    return this.create('services', namespace, {
      metadata: { name, ...metadata },
      spec: { selector: { app: name }, ports: [{ name: 'http', port: 80, targetPort: 8080 }], ...spec },
    });
  }

  /** The slices labelled with this Service's name, whoever manages them. */
  slicesOf(namespace: string, service: string): Promise<Json[]> {
    return this.list('endpointslices', namespace, { labelSelector: `kubernetes.io/service-name=${service}` });
  }

  /** Drops the connection; the next request opens another. */
  close(): void {
    this.#session?.destroy();
  }

  #open(method: string, path: string, more: Record<string, string> = {}): ClientHttp2Stream {
    if (!this.#session || this.#session.closed || this.#session.destroyed) {
      // A session's error also reaches each of its streams.
      const options = { ca: this.server.ca, maxSessionMemory: 1000, settings: { initialWindowSize: WINDOW } };
      this.#session = connect(
        this.server.url,
        options,
        (session) => session.destroyed || session.setLocalWindowSize(WINDOW),
      ).on('error', () => {});
    }
    const authorization = `Bearer ${this.server.token}`;
    const headers = { ':method': method, ':path': path, authorization, ...more };
    return this.#session.request(headers, { endStream: false });
  }
}
