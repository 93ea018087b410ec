import type { Runtime } from '../runtime/runtime.ts';
import type { Route } from './http-server.ts';
import { sendText } from './send-text.ts';

export function healthRoutes(runtime: Runtime): Route {
  return (_request, response, { pathname }) => {
    if (pathname !== '/healthz' && pathname !== '/readyz') return false;
    const ok = pathname === '/healthz' || runtime.status.ready;
    sendText(response, ok ? 200 : 503, ok ? 'ok' : 'not ready');
    return true;
  };
}
