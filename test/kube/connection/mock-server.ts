import { createServer as createPlainServer } from 'node:http';
import { createSecureServer } from 'node:http2';
import { createServer as createTlsServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { base64, certificate, folder, kubeconfig, listen, open } from './rig.ts';

export const PROTOCOLS = ['h2', 'https', 'http'];

let usualPair;

/** Answers with what it was sent. */
export async function echo(request, response) {
  const client = request.socket.getPeerCertificate?.().subject?.CN;
  const { method, url, headers, httpVersion } = request;
  response.end(JSON.stringify({ method, url, headers, httpVersion, client, body: await text(request) }));
}

/** A loopback server. `client(user, clusterFields, options)` connects to it. */
export async function mockServer({ protocol = 'h2', handle = echo, pair, port, settings } = {}) {
  pair ??= usualPair ??= certificate('server');
  const tls = { ...pair, requestCert: true, rejectUnauthorized: false };
  const create = {
    h2: () => createSecureServer({ ...tls, settings, maxSessionMemory: 100 }),
    https: () => createTlsServer(tls),
    http: () => createPlainServer(),
  };
  const requests = [];
  const sessions = [];
  const server = create[protocol]()
    .on('session', (session) => sessions.push(session))
    .on('request', (request, response) => {
      requests.push(request);
      void handle(request, response, requests.length);
    });
  const listening = await listen(server, port);
  const url = `${protocol === 'http' ? 'http' : 'https'}://127.0.0.1:${listening.port}`;
  const client = (user, fields, options) => {
    const config = kubeconfig({ server: url, 'certificate-authority-data': base64(pair.cert), ...fields }, user);
    return open(folder({ config })('config'), options);
  };
  return { ...listening, url, pair, requests, sessions, client };
}
