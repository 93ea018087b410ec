import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { endpointSliceKind } from '../../../src/kube/kinds/endpoint-slice.ts';
import { protobufCodec } from '../../../src/kube/wire/protobuf-codec.ts';
import type { Json } from '../../cluster/harness/api.ts';
import { envelope } from '../cluster/protobuf.ts';
import { encodeMetadata } from './encode-slice.ts';
import { type Feed, PROTOBUF } from './feed.ts';
import type { Recording } from './recording.ts';
import type { SliceRegistry } from './slice-registry.ts';

const PATH = /^\/(?:api|apis\/[^/]+)\/v1(?:\/namespaces\/[^/]+)?\/([^/]+)(?:\/([^/]+))?$/;

function sendJson(response: Http2ServerResponse, code: number, body: Json = { kind: 'Status', code }): void {
  response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Serves the feeds, by plural, and takes slice writes and Events, over HTTP/2 and TLS on loopback. */
export async function startReplayServer({ cert, key }: Recording, feeds: Map<string, Feed>, registry: SliceRegistry) {
  async function answer(request: Http2ServerRequest, response: Http2ServerResponse): Promise<void> {
    const { method, headers } = request;
    const { pathname, searchParams } = new URL(request.url, 'https://127.0.0.1');
    const [, plural = '', name = ''] = PATH.exec(pathname) ?? [];
    const bytes = await buffer(request);
    if (pathname === '/version') return sendJson(response, 200, { major: '1', minor: '34' });
    if (plural === 'events') return sendJson(response, 200, { metadata: { name: 'event', resourceVersion: '1' } });
    if (method === 'GET') {
      const feed = feeds.get(plural);
      // A list of one namespace would be a live read, which only follows a fault.
      return feed && !name && !pathname.includes('/namespaces/')
        ? feed.serve(searchParams, response)
        : sendJson(response, 404);
    }
    if (plural !== 'endpointslices') return sendJson(response, 404);
    const isProtobuf = headers['content-type'] === PROTOBUF;
    const body = isProtobuf ? protobufCodec.object(endpointSliceKind, bytes) : JSON.parse(bytes.toString());
    const stored = registry.write(method, name, body);
    if (typeof stored === 'number') return sendJson(response, stored);
    response.writeHead(method === 'POST' ? 201 : 200, { 'content-type': PROTOBUF });
    response.end(envelope('meta.k8s.io/v1', 'PartialObjectMetadata', encodeMetadata(stored)), 'latin1');
  }

  const server = createSecureServer({ cert, key, maxSessionMemory: 4000 }, (request, response) => {
    answer(request, response).catch((error) => sendJson(response, 500, { kind: 'Status', message: String(error) }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const dir = mkdtempSync(join(tmpdir(), 'kube-troupe-replay-'));
  const kubeconfig = join(dir, 'kubeconfig.json');
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const config = {
    'current-context': 'replay',
    contexts: [{ name: 'replay', context: { cluster: 'replay', user: 'replay' } }],
    clusters: [{ name: 'replay', cluster: { server: url, 'certificate-authority-data': btoa(cert) } }],
    users: [{ name: 'replay', user: { token: 'unchecked' } }],
  };
  writeFileSync(kubeconfig, JSON.stringify({ apiVersion: 'v1', kind: 'Config', ...config }));
  return {
    kubeconfig,
    stop(): void {
      server.close();
      rmSync(dir, { recursive: true });
    },
  };
}
