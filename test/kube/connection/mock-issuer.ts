import { createPublicKey, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { base64, certificate } from './rig.ts';

const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

/** An OpenID provider on loopback. Unless `rotates` is off, each refresh token works once. The caller stops it. */
export async function mockIssuer({ rotates = true, wantsBasic = true } = {}) {
  const pair = certificate('issuer');
  const valid = new Set();
  const issuer = { pair, url: '', refreshes: 0, now: Date.now };
  let serial = 0;
  const newRefreshToken = () => (valid.add(`secret-${++serial}`), `secret-${serial}`);
  const idToken = (seconds) => {
    const claims = { iss: issuer.url, aud: 'kube', sub: 'olga', exp: Math.floor(issuer.now() / 1000) + seconds };
    const body = `${part({ alg: 'ES256' })}.${part(claims)}`;
    return `${body}.${sign('sha256', Buffer.from(body), { key: pair.key, dsaEncoding: 'ieee-p1363' }).toString('base64url')}`;
  };
  const answer = async (request) => {
    if (request.url === '/keys') return [200, { keys: [createPublicKey(pair.key).export({ format: 'jwk' })] }];
    if (request.url === '/realm/.well-known/openid-configuration') {
      const at = (path) => new URL(path, issuer.url).href;
      return [200, { issuer: issuer.url, jwks_uri: at('/keys'), token_endpoint: at('/token') }];
    }
    if (request.url !== '/token') return [404, {}];
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    const isKnown = wantsBasic
      ? request.headers.authorization === `Basic ${base64('kube:secret%2B')}`
      : form.client_id === 'kube' && form.client_secret === 'secret+';
    if (!isKnown) return [401, { error: 'invalid_client' }];
    if (!valid.has(form.refresh_token)) return [400, { error: 'invalid_grant', error_description: form.refresh_token }];
    issuer.refreshes++;
    if (rotates) valid.delete(form.refresh_token);
    const next = rotates ? newRefreshToken() : undefined;
    return [200, { access_token: 'a', token_type: 'Bearer', id_token: idToken(3600), refresh_token: next }];
  };
  const server = createServer(pair, async (request, response) => {
    const [status, body] = await answer(request);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  issuer.url = `https://127.0.0.1:${server.address().port}/realm`;
  return Object.assign(issuer, {
    /** A kubeconfig's user whose ID token has expired. */
    user: (fields = {}) => ({
      'auth-provider': {
        name: 'oidc',
        config: {
          'idp-issuer-url': issuer.url,
          'idp-certificate-authority-data': base64(pair.cert),
          'client-id': 'kube',
          'client-secret': 'secret+',
          'id-token': idToken(-60),
          'refresh-token': newRefreshToken(),
          ...fields,
        },
      },
    }),
    stop: () => server.close().closeAllConnections(),
  });
}
