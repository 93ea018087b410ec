import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { isIP, type Socket } from 'node:net';
import { checkServerIdentity, connect, createSecureContext, type PeerCertificate, type SecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { machineAuthorities } from './machine-authorities.ts';

export interface TlsSettings {
  /** PEM. Any certificate in it is trusted, be it a root, an intermediate or the peer's own. */
  readonly authority?: string;
  readonly trustsMachine: boolean;
  readonly insecure: boolean;
  readonly cert?: string;
  readonly key?: string;
  readonly protocols?: string[];
}

/** One takes milliseconds to make, or a tenth of a second with the machine's authorities; HTTP/1.1 needs one a watch. */
const contexts = new LRUCache<string, SecureContext>({ max: 4 });

/** Does the handshake with a peer that must bear the name or the address `host`. Aborting destroys the socket. */
export async function startTls(plain: Socket, host: string, tls: TlsSettings, signal: AbortSignal): Promise<Socket> {
  const socket = connect({
    socket: plain,
    host,
    servername: isIP(host) ? undefined : host,
    secureContext: contextFor(tls),
    ALPNProtocols: tls.protocols,
    rejectUnauthorized: !tls.insecure,
    checkServerIdentity: (_, peer) => checkIdentity(host, peer),
  });
  socket.on('error', () => {});
  signal.addEventListener('abort', () => socket.destroy(signal.reason));
  await once(socket, 'secureConnect', { signal });
  return socket;
}

function contextFor({ authority, trustsMachine, insecure, cert, key }: TlsSettings): SecureContext {
  const needsMachine = trustsMachine && !insecure;
  const id = JSON.stringify([authority, needsMachine, cert, key]);
  let context = contexts.get(id);
  if (!context) {
    const ca = [...(needsMachine ? machineAuthorities() : []), ...(authority ? [authority] : [])];
    contexts.set(id, (context = createSecureContext({ ca, cert, key, allowPartialTrustChain: true })));
  }
  return context;
}

/** Some releases of Node, such as 24.17 and 26.5, match no IPv6 address themselves (nodejs/node#64144). */
function checkIdentity(host: string, peer: PeerCertificate): Error | undefined {
  return isIP(host) && new X509Certificate(peer.raw).checkIP(host) ? undefined : checkServerIdentity(host, peer);
}
