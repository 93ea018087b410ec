import type { IncomingMessage, ServerResponse } from 'node:http';
import type { ObservedRuntime } from '../../observe/observed-runtime.ts';
import type { Route } from '../../observe/server/http-server.ts';
import { sendText } from '../../observe/server/send-text.ts';
import type { DemoScenario } from '../../sim/demo/demo-scenario.ts';
import type { History } from '../history/history.ts';
import { Views } from '../views/views.ts';
import { admits, cookieFor, isCrossOrigin, sameSecret } from './access.ts';
import { ASSETS, sendAsset } from './assets.ts';
import { runControl } from './demo-controls.ts';
import { Streams } from './streams.ts';

export interface InspectorOptions {
  /** Every caller needs it. Default: only local callers are admitted. */
  readonly token?: string;
  /** Without it, the inspector is read-only. */
  readonly demo?: DemoScenario;
}

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; worker-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

const NOT_LOCAL =
  'The inspector answers only loopback connections that no proxy has forwarded. Use "kubectl port-forward", or start ' +
  'troupe with --inspector-token-file';
const NO_TOKEN =
  'The inspector needs the token of --inspector-token-file: open /?token=TOKEN, or send it as a bearer token';

/** The page, its event stream and the demo's controls, behind the access rules. */
export function routes(runtime: ObservedRuntime, history: History, { token, demo }: InspectorOptions): Route {
  const views = new Views({ runtime, history, demo });
  const streams = new Streams(!demo);

  const answer = async (request: IncomingMessage, response: ServerResponse, url: URL): Promise<void> => {
    const { method, headers } = request;
    const { pathname, searchParams } = url;
    // A token in base 64 is pasted with its plus signs, which a query reads as spaces.
    const offered = pathname === '/' ? searchParams.get('token')?.replaceAll(' ', '+') : undefined;
    if (token !== undefined && offered && sameSecret(offered, token)) {
      return sendText(response.setHeader('set-cookie', cookieFor(token)).setHeader('location', './'), 303, 'welcome');
    }
    if (!admits(request, token)) return sendText(response, 403, token === undefined ? NOT_LOCAL : NO_TOKEN);
    if (pathname.startsWith('/api/') && isCrossOrigin(headers)) {
      return sendText(response, 403, 'requests from another origin are refused');
    }
    if (demo && pathname === '/api/demo') {
      if (method === 'POST') return runControl(request, response, demo, runtime);
      return sendText(response.setHeader('allow', 'POST'), 405, 'use POST');
    }
    if (method !== 'GET' && method !== 'HEAD') {
      return sendText(response.setHeader('allow', 'GET, HEAD'), 405, 'the inspector is read-only');
    }
    if (pathname === '/api/stream') return streams.open(response, views.feed(searchParams));
    if (pathname === '/api/search') {
      const found = JSON.stringify(views.search(searchParams.get('q') ?? ''));
      return sendText(response, 200, found, 'application/json');
    }
    return ASSETS.has(pathname) ? sendAsset(request, response, pathname) : sendText(response, 404, 'not found');
  };

  return async (request, response, url) => {
    if (!ASSETS.has(url.pathname) && !url.pathname.startsWith('/api/')) return false;
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    await answer(request, response, url);
    return true;
  };
}
