import type { Registry } from 'prom-client';
import { ApiError } from '../../kube/api-error.ts';
import { resourceName } from '../../kube/resource-name.ts';
import { printable } from '../../base/printable.ts';
import type { Runtime, RuntimeStatus } from '../../runtime/root/runtime.ts';
import type { Route } from './http-server.ts';
import { sendText } from './send-text.ts';

/** `/healthz`, `/readyz` and `/metrics`. */
export function statusRoutes(runtime: Runtime, registry: Registry): Route {
  return async (request, response, { pathname }) => {
    if (!['/healthz', '/readyz', '/metrics'].includes(pathname)) return false;
    if (request.method !== 'GET' && request.method !== 'HEAD') {
      sendText(response.setHeader('allow', 'GET, HEAD'), 405, 'use GET');
    } else if (pathname === '/metrics') {
      sendText(response, 200, await registry.metrics(), registry.contentType);
    } else if (pathname === '/readyz') {
      const { status } = runtime;
      sendText(response, status.ready ? 200 : 503, readiness(status));
    } else {
      const { faults } = runtime.health;
      sendText(response, faults.length > 0 ? 503 : 200, faults.map((fault) => printable(fault)).join('\n') || 'ok');
    }
    return true;
  };
}

/** `ok`, or a line for each type that still waits. Anyone may ask, so the causes are left to the log. */
function readiness({ ready, types }: RuntimeStatus): string {
  if (ready) return 'ok';
  const lines = types
    .filter(({ phase }) => phase === 'waiting')
    .map(({ name, waitingFor, veto }) => {
      if (veto) return `${name} writes nothing: ${veto}`;
      const caches = waitingFor.map(({ kind, namespace, error }) => {
        const note = !error ? '' : error instanceof ApiError ? ` (${error.status})` : ' (no answer)';
        return `${resourceName(kind)}${namespace && ` in ${namespace}`}${note}`;
      });
      return printable(`${name} waits for ${caches.join(', ')}`);
    });
  return lines.join('\n') || 'stopping';
}
