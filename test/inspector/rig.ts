import { onTestFinished } from 'vitest';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { type ActorType, defineActor, serviceKind } from '../../src/index.ts';
import { History } from '../../src/inspector/history/history.ts';
import { inspectorRoute } from '../../src/inspector/inspector-route.ts';
import type { InspectorOptions } from '../../src/inspector/server/routes.ts';
import { Views } from '../../src/inspector/views/views.ts';
import type { Transport } from '../../src/kube/transport.ts';
import type { Mode } from '../../src/runtime/mode.ts';
import { ObservedRuntime } from '../../src/observe/observed-runtime.ts';
import { HttpServer } from '../../src/observe/server/http-server.ts';
import { aNode } from '../../src/sim/builders.ts';
import { EmbeddedCluster } from '../../src/sim/embedded-cluster.ts';
import { TestBed, type TestBedOptions } from '../../src/sim/test-bed.ts';
import { playerMachine } from './player.ts';

export const playerType = () =>
  defineActor({ name: 'player', subject: serviceKind, owns: {}, machine: (types) => playerMachine(types()) });

/** The history and the views on a test bed, in virtual time. */
export function inspected(types: ActorType[] = [endpointSliceType()], options?: TestBedOptions) {
  const bed = new TestBed(types, options);
  const history = new History(bed.runtime);
  const views = new Views({ runtime: bed.runtime, history });
  bed.cluster.create(aNode('node-1', { zone: 'zone-a' }));
  const feed = (query: Record<string, string> = {}) => views.feed(new URLSearchParams(query)) as () => Promise<any>;
  const view = async (query?: Record<string, string>) => (await feed(query)()).body;
  return { bed, cluster: bed.cluster, history, views, feed, view };
}

/** The whole inspector on a loopback port, in real time, until the test ends. */
export async function served(
  types: ActorType[] = [endpointSliceType()],
  options?: InspectorOptions,
  mode: Mode = 'replace',
) {
  const cluster = new EmbeddedCluster();
  cluster.create(aNode('node-1', { zone: 'zone-a' }));
  for (const kind of types.flatMap(({ kinds }) => kinds)) cluster.register(kind);
  const connection = cluster.connect();
  let reachable = true;
  const transport: Transport = {
    close: () => connection.close(),
    send: (request) => (reachable ? connection.send(request) : Promise.reject(new Error('no route'))),
  };
  const cutOff = () => {
    reachable = false;
    cluster.breakWatches();
  };
  const runtime = new ObservedRuntime({ transport, types, mode, driftGraceMs: 100 });
  const route = inspectorRoute(runtime, options);
  let server: HttpServer;
  const listen = (port = 0) => {
    server = new HttpServer((error) => {
      throw error;
    });
    server.add(route);
    server.open();
    return server.listen({ host: '127.0.0.1', port });
  };
  const url = await listen();
  runtime.start();
  onTestFinished(async () => {
    await Promise.all([server.close(), runtime.stop()]);
  });
  return {
    cluster,
    runtime,
    url,
    cutOff,
    close: () => server.close(),
    reopen: () => listen(Number(new URL(url).port)),
  };
}
