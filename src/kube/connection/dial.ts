import { once } from 'node:events';
import { request } from 'node:http';
import type { Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { addressOf } from './address-of.ts';
import type { Credential } from './credentials.ts';
import { explainFailure } from './explain-failure.ts';
import { openTcp } from './open-tcp.ts';
import { readPem } from './read-pem.ts';
import { startTls, type TlsSettings } from './start-tls.ts';
import type { Target } from './target.ts';

/** Opens a socket to the server, through its proxy and with TLS done. Aborting destroys the socket. */
export async function dial(
  target: Target,
  { cert, key }: Credential,
  protocols: string[],
  signal: AbortSignal,
): Promise<Socket> {
  signal.throwIfAborted();
  const url = new URL(target.server);
  const address = addressOf(url);
  const authority = readPem(target.authority);
  const tls = { authority, trustsMachine: authority === undefined, insecure: target.insecure };
  const socket = target.proxy ? await tunnel(target, target.proxy, tls, signal) : await openTcp(address, signal);
  if (url.protocol === 'http:') return socket;
  return startTls(socket, target.serverName ?? address.host, { ...tls, cert, key, protocols }, signal);
}

/** As in kubectl, what the kubeconfig trusts for the server also vouches for the proxy. */
async function tunnel(target: Target, proxy: URL, tls: TlsSettings, signal: AbortSignal): Promise<Socket> {
  const address = addressOf(proxy);
  try {
    let socket = await openTcp(address, signal);
    if (proxy.protocol === 'https:')
      socket = await startTls(socket, address.host, { ...tls, trustsMachine: true }, signal);
    const ask = proxy.protocol.startsWith('socks') ? askSocks : askHttp;
    await ask(socket, proxy, new URL(target.server));
    return socket;
  } catch (error) {
    const route = `${target.server} through the proxy ${proxy.protocol}//${proxy.host}`;
    throw explainFailure(route, signal.aborted ? signal.reason : error);
  }
}

async function askHttp(socket: Socket, proxy: URL, server: URL): Promise<void> {
  const authority = `${server.hostname}:${addressOf(server).port}`;
  const login = Buffer.from(unescape(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { host: authority, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) };
  const connecting = request({ method: 'CONNECT', path: authority, headers, createConnection: () => socket });
  // Node would ask for the connection to be closed, as there is no agent.
  connecting.removeHeader('connection');
  const [{ statusCode }] = await once(connecting.end(), 'connect');
  if (statusCode < 200 || statusCode > 299) throw refusal(`HTTP ${statusCode}`, statusCode === 407);
}

async function askSocks(socket: Socket, proxy: URL, server: URL): Promise<void> {
  const { SocksClient } = await import('socks');
  await SocksClient.createConnection({
    command: 'connect',
    existing_socket: socket,
    proxy: { ...addressOf(proxy), type: 5, userId: unescape(proxy.username), password: unescape(proxy.password) },
    destination: addressOf(server),
  }).catch(({ message }: Error) => {
    // The library's error carries the password, so only its message is kept.
    throw refusal(message, /authentication/i.test(message));
  });
}

function refusal(answer: string, wantsLogin: boolean): Error {
  const cure = wantsLogin
    ? "put the right user and password in the proxy's URL"
    : 'check proxy-url or HTTPS_PROXY, or list the server in NO_PROXY';
  return new Error(`the proxy refused the tunnel (${answer}); ${cure}`);
}
