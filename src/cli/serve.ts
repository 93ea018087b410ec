import { setTimeout as sleep } from 'node:timers/promises';
import { inspectorRoute } from '../inspector/inspector-route.ts';
import { readToken } from '../inspector/read-token.ts';
import type { Log } from '../observe/log/create-log.ts';
import { checkMetrics } from '../observe/metrics/check-metrics.ts';
import { asError } from '../base/as-error.ts';
import type { ObservedRuntime } from '../observe/observed-runtime.ts';
import { HttpServer } from '../observe/server/http-server.ts';
import { blameActor, catchActorsThrows } from '../runtime/actor/user-code.ts';
import type { DemoScenario } from '../sim/demo/demo-scenario.ts';
import { type FlagValues, flag } from './flags/flag.ts';
import { listenAddress, oneOf, text } from './flags/value-types.ts';
import { holdEvents } from './hold-events.ts';
import { stopSignal } from './stop-signal.ts';

export const serveFlags = {
  listen: flag('--listen', listenAddress, 'where to serve health, metrics and the inspector', '127.0.0.1:8086'),
  inspectorTokenFile: flag(
    '--inspector-token-file',
    text('file'),
    'admit to the inspector whoever has this token, and nobody else',
  ),
  logLevel: flag('--log-level', oneOf(['debug', 'info', 'warn', 'error']), 'debug adds a line for each write', 'info'),
  logFormat: flag('--log-format', oneOf(['auto', 'json', 'text']), 'auto is text on a terminal, else JSON', 'auto'),
};

export interface ServeOptions extends FlagValues<typeof serveFlags> {
  /** For the log. */
  readonly cluster: string;
  /** The inspector offers its controls. */
  readonly demo?: DemoScenario;
  /** Called once the log exists, and before any request is answered. What it returns is called first at the stop. */
  onStart?(log: Log): () => void;
}

/** The first lists get this long to leave. The log and the metrics then load while the server works on them. */
const HEAD_START_MS = 40;

/** Runs the runtime with its log, metrics and HTTP server, until SIGTERM or SIGINT. */
export async function serve(runtime: ObservedRuntime, options: ServeOptions): Promise<void> {
  const types = [...runtime.pools.values()].map(({ type }) => type);
  checkMetrics(types);
  const { inspectorTokenFile: tokenFile, demo } = options;
  const inspector = inspectorRoute(runtime, { token: tokenFile && readToken(tokenFile), demo });
  const warn = (message: string) => (thrown: unknown) =>
    runtime.bus.emit('warning', { message, error: asError(thrown) });
  const server = new HttpServer(warn('a request to --listen failed'));
  // A port that is taken must stop the start before any write.
  const url = await server.listen(options.listen);
  const signalled = stopSignal();
  const subscribe = holdEvents(runtime.bus);
  // One type's stray promise is no reason to stop the others.
  process.on(
    'unhandledRejection',
    (thrown) => blameActor(thrown) || warn('nothing handled a rejected promise')(thrown),
  );
  catchActorsThrows();
  try {
    runtime.start();
    await sleep(HEAD_START_MS);
    const [{ createLog }, { logListeners }, { runtimeMetrics }, { statusRoutes }] = await Promise.all([
      import('../observe/log/create-log.ts'),
      import('../observe/log/log-listeners.ts'),
      import('../observe/metrics/runtime-metrics.ts'),
      import('../observe/server/status-routes.ts'),
    ]);
    const log = createLog({ level: options.logLevel, format: options.logFormat });
    const metrics = runtimeMetrics(runtime);
    log.info({ mode: runtime.mode, cluster: options.cluster, types: types.map(({ name }) => name).join() }, 'starting');
    // At any level, as nothing else tells which port 0 became.
    log.child({}, { level: 'info' }).info({ url }, 'listening');
    subscribe(logListeners(log, runtime), metrics.listeners);
    server.add(statusRoutes(runtime, metrics.registry));
    server.add(inspector);
    const onStop = options.onStart?.(log);
    server.open();

    log.info({ signal: await Promise.race([signalled, runtime.ended]) }, 'stopping');
    onStop?.();
    await runtime.stop();
    log.info('stopped');
  } finally {
    await Promise.allSettled([runtime.stop(), server.close()]);
  }
}
