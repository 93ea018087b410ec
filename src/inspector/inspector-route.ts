import type { Runtime } from '../runtime/root/runtime.ts';
import type { Route } from '../observe/server/http-server.ts';
import type { DemoScenario } from '../sim/demo/demo-scenario.ts';
import { History } from './history/history.ts';

export interface InspectorOptions {
  /** Every caller needs it. Default: only local callers are admitted. */
  readonly token?: string;
  /** Without it, the inspector is read-only. */
  readonly demo?: DemoScenario;
}

/** Starts the history, so call it before the runtime starts. The rest is loaded by the first request. */
export function inspectorRoute(runtime: Runtime, options: InspectorOptions = {}): Route {
  const history = new History(runtime);
  let route: Promise<Route> | undefined;
  return async (...request) => {
    route ??= import('./server/routes.ts').then(({ routes }) => routes(runtime, history, options));
    return (await route)(...request);
  };
}
