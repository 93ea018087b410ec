import { InputError } from '../../base/input-error.ts';
import type { TransportRequest } from '../transport.ts';
import { isConfidential } from './address-of.ts';
import { Credentials, type Surroundings } from './credentials.ts';
import { proxyFor } from './proxy-for.ts';
import { ServerTransport } from './server-transport.ts';
import type { OidcProvider, OidcTokens } from './target.ts';

const TIMEOUT_MS = 30_000;
const MAX_BODY_BYTES = 2 ** 20;
const MAX_REDIRECTS = 5;

interface Answer {
  readonly status: number;
  readonly location: unknown;
  /** Empty if the body is no JSON object. */
  readonly fields: Readonly<Record<string, unknown>>;
}

/** Trades a refresh token for new tokens (RFC 6749, section 6). No message quotes a token. */
export async function refreshOidc(
  provider: OidcProvider,
  refreshToken: string | undefined,
  surroundings: Surroundings,
): Promise<OidcTokens & { idToken: string }> {
  const { issuer, clientId, clientSecret } = provider;
  if (!refreshToken || !issuer || !clientId) {
    throw failure('it needs refresh-token, idp-issuer-url and client-id for that; log in again');
  }
  const get = (url: string) => ask(provider, url, { method: 'GET' }, undefined, surroundings);
  let url = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  let discovery = await get(url);
  for (let hops = 0; hops < MAX_REDIRECTS && typeof discovery.location === 'string'; hops++) {
    discovery = await get((url = new URL(discovery.location, url).href));
  }
  const endpoint = discovery.fields.token_endpoint;
  if (typeof endpoint !== 'string') {
    throw failure(`its issuer names no token endpoint (HTTP ${discovery.status}); check idp-issuer-url`);
  }

  const post = (fields: Record<string, string>, authorization?: string): Promise<Answer> => {
    const body = new URLSearchParams({ grant_type: 'refresh_token', refresh_token: refreshToken, ...fields });
    const request = { method: 'POST', contentType: 'application/x-www-form-urlencoded', body: `${body}` } as const;
    return ask(provider, endpoint, request, authorization, surroundings);
  };
  // Providers differ in where they want the client's name and secret, so kubectl too tries both places.
  const login = `${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret ?? '')}`;
  let answer = await post({}, `Basic ${btoa(login)}`);
  if (answer.status !== 200) {
    const second = await post({ client_id: clientId, ...(clientSecret && { client_secret: clientSecret }) });
    if (second.fields.error !== 'invalid_client') answer = second;
  }

  const { id_token: idToken, refresh_token: next, error } = answer.fields;
  if (answer.status !== 200) {
    const code = typeof error === 'string' && /^[a-z_]{1,40}$/.test(error) ? ` ${error}` : '';
    throw failure(`its issuer refused (HTTP ${answer.status}${code}); log in again`);
  }
  if (typeof idToken !== 'string' || idToken === '')
    throw failure('its issuer sent none; log in with the scope openid');
  return { idToken, refreshToken: (typeof next === 'string' && next) || refreshToken };
}

async function ask(
  { authority }: OidcProvider,
  address: string,
  request: Pick<TransportRequest, 'method' | 'contentType' | 'body'>,
  authorization: string | undefined,
  { env, clock, signal }: Surroundings,
): Promise<Answer> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || !isConfidential(url)) throw failure('its issuer must use https://');
  const target = { server: url.origin, namespace: '', authority, insecure: false, proxy: proxyFor(url, env), user: {} };
  const source = { isLocal: false, load: async () => ({ authorization, expiresAt: Infinity }) };
  const transport = new ServerTransport(target, await Credentials.load(source, clock), clock);
  const timer = clock.setTimeout(() => transport.close(), TIMEOUT_MS);
  try {
    const response = await transport.send({
      ...request,
      path: url.pathname + url.search,
      accept: 'application/json',
      signal,
    });
    const chunks: Buffer[] = [];
    let size = 0;
    await response.read((chunk) => {
      if ((size += chunk.length) > MAX_BODY_BYTES) throw new Error('its issuer sent over 1 MiB; check idp-issuer-url');
      chunks.push(chunk);
    });
    return { status: response.status, location: response.headers.location, fields: fieldsOf(Buffer.concat(chunks)) };
  } catch (error) {
    signal.throwIfAborted();
    throw failure((error as Error).message.replace('certificate-authority', 'idp-$&'));
  } finally {
    clock.clearTimeout(timer);
    transport.close();
  }
}

/** Never throws, as the parser's message would quote the text. */
export function fieldsOf(json: Buffer): Answer['fields'] {
  try {
    return Object(JSON.parse(json.toString()));
  } catch {
    return {};
  }
}

function failure(why: string): InputError {
  return new InputError(`the oidc auth-provider has no valid ID token and cannot renew it: ${why}`);
}
