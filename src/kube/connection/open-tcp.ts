import dns from 'node:dns/promises';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { Address } from './address-of.ts';

/** The kernel probes a connection after this much silence, and fails it if the peer is gone. */
export const TCP_KEEP_ALIVE_MS = 15_000;
const HEAD_START_MS = 250;
/** These say only that this machine cannot use an address, so another address's failure tells more. */
const UNUSABLE = /^E((HOST|NET)UNREACH|ADDRNOTAVAIL|AFNOSUPPORT)$/;

/**
 * Connects to whichever of the host's addresses answers first (RFC 8305). Node's own way drops an attempt when it
 * starts the next, and so never finishes a slow handshake. Aborting destroys the socket.
 */
export async function openTcp({ host, port }: Address, signal: AbortSignal): Promise<Socket> {
  const sockets: Socket[] = [];
  let timer: NodeJS.Timeout | undefined;
  let winner: Socket | undefined;
  let isOver = false;
  try {
    winner = await new Promise<Socket>((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener('abort', () => {
        reject(signal.reason);
        winner?.destroy(signal.reason);
      });
      const failures: NodeJS.ErrnoException[] = [];
      const tryNext = (addresses: readonly string[]): void => {
        clearTimeout(timer);
        const address = addresses[sockets.length];
        if (isOver || address === undefined) return;
        const options = { noDelay: true, keepAlive: true, keepAliveInitialDelay: TCP_KEEP_ALIVE_MS };
        // Whoever uses the socket hears of its errors; one that comes between two users must not end the process.
        const socket = connect({ host: address, port, ...options }).on('error', () => {});
        sockets.push(socket);
        timer = setTimeout(tryNext, HEAD_START_MS, addresses);
        once(socket, 'connect').then(
          () => resolve(socket),
          (error) => {
            if (failures.push(error) < addresses.length) tryNext(addresses);
            else reject(failures.find(({ code = '' }) => !UNUSABLE.test(code)) ?? error);
          },
        );
      };
      addressesOf(host).then(tryNext).catch(reject);
    });
    return winner;
  } finally {
    isOver = true;
    clearTimeout(timer);
    for (const socket of sockets) if (socket !== winner) socket.destroy();
  }
}

/** In the resolver's order, but with the two families taking turns. */
async function addressesOf(host: string): Promise<string[]> {
  const found = await dns.lookup(host, { all: true });
  const ranked = found.map(({ address, family }, at) => ({
    address,
    rank: found.slice(0, at).filter((earlier) => earlier.family === family).length,
  }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ address }) => address);
}
