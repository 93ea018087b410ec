import type { ObservedRuntime } from '../observe/observed-runtime.ts';
import type { Route } from '../observe/server/http-server.ts';
import { History } from './history/history.ts';
import type { InspectorOptions } from './server/routes.ts';

/** Starts the history, so call it before the runtime starts. The rest is loaded by the first request. */
export function inspectorRoute(runtime: ObservedRuntime, options: InspectorOptions = {}): Route {
  const history = new History(runtime);
  let route: Promise<Route> | undefined;
  return async (...request) => {
    route ??= import('./server/routes.ts').then(({ routes }) => routes(runtime, history, options));
    return (await route)(...request);
  };
}
