import { once } from 'node:events';
import { createLog, LOG_LEVELS, type Log } from '../log/create-log.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { healthRoutes } from '../server/health-routes.ts';
import { HttpServer } from '../server/http-server.ts';
import { type FlagValues, flag } from './flags/flag.ts';
import { listenAddress, oneOf } from './flags/value-types.ts';

export const serveFlags = {
  listen: flag('--listen', listenAddress, 'where to serve health, metrics and the inspector', '127.0.0.1:8086'),
  logLevel: flag('--log-level', oneOf(LOG_LEVELS), 'debug adds a line for each write', 'info'),
};

export interface ServeOptions extends FlagValues<typeof serveFlags> {
  /** For the log. */
  readonly cluster: string;
  /** Called just before the runtime starts. What it returns is called before the runtime stops. */
  onStart?(log: Log, server: HttpServer): () => void;
}

/** Runs the runtime with its log, metrics and HTTP server, until SIGTERM or SIGINT. */
export async function serve(runtime: Runtime, options: ServeOptions): Promise<void> {
  const log = createLog({ level: options.logLevel });
  const server = new HttpServer((err) => log.error({ err }, 'a request failed'));
  server.add(healthRoutes(runtime));
  const url = await server.listen(options.listen);
  const signalled = Promise.race(['SIGTERM', 'SIGINT'].map((signal) => once(process, signal)));
  const onStop = options.onStart?.(log, server);
  runtime.start();
  log.info({ url }, 'listening');
  await signalled;
  onStop?.();
  await runtime.stop();
  await server.close();
}
