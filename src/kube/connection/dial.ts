import { once } from 'node:events';
import { request } from 'node:http';
import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { type ConnectionOptions, connect as connectTls } from 'node:tls';
import { type Address, addressOf } from './address-of.ts';
import type { Credential } from './credentials.ts';
import { explainFailure } from './explain-failure.ts';
import { readPem } from './read-pem.ts';
import type { Target } from './target.ts';

/** The kernel probes a connection after this much silence, and fails it if the peer is gone. */
export const TCP_KEEP_ALIVE_MS = 15_000;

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
  const ca = readPem(target.authority);
  const socket = target.proxy ? await tunnel(target, target.proxy, signal) : await openTcp(address, signal);
  if (url.protocol === 'http:') return socket;
  const options = { ca, cert, key, ALPNProtocols: protocols, rejectUnauthorized: !target.insecure };
  return startTls(socket, target.serverName ?? address.host, options, signal);
}

function openTcp({ host, port }: Address, signal: AbortSignal): Promise<Socket> {
  const socket = connectTcp({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: TCP_KEEP_ALIVE_MS });
  return reach(socket, 'connect', signal);
}

function startTls(socket: Socket, host: string, options: ConnectionOptions, signal: AbortSignal): Promise<Socket> {
  const servername = isIP(host) ? undefined : host;
  return reach(connectTls({ ...options, socket, host, servername }), 'secureConnect', signal);
}

async function reach(socket: Socket, event: string, signal: AbortSignal): Promise<Socket> {
  // Whoever uses the socket hears of its errors; one that comes between two users must not end the process.
  socket.on('error', () => {});
  signal.addEventListener('abort', () => socket.destroy(signal.reason));
  await once(socket, event, { signal });
  return socket;
}

async function tunnel(target: Target, proxy: URL, signal: AbortSignal): Promise<Socket> {
  const address = addressOf(proxy);
  try {
    let socket = await openTcp(address, signal);
    if (proxy.protocol === 'https:') socket = await startTls(socket, address.host, {}, signal);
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
