import dns from 'node:dns/promises';
import { connect, Socket } from 'node:net';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { openTcp } from '../../../src/kube/connection/open-tcp.ts';

vi.mock('node:net', async (original) => ({ ...(await original()), connect: vi.fn<() => Socket>() }));
beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Nothing is dialled. Each address connects after so many milliseconds, fails at once with a code, or stays silent. */
function race(fates, signal = new AbortController().signal) {
  const sockets = new Map();
  const found = Object.keys(fates).map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
  vi.spyOn(dns, 'lookup').mockResolvedValue(found);
  vi.mocked(connect).mockImplementation(({ host }) => {
    const [socket, fate] = [new Socket(), fates[host]];
    if (typeof fate === 'number') setTimeout(() => socket.destroyed || socket.emit('connect'), fate);
    else if (fate) socket.destroy(Object.assign(new Error(fate), { code: fate }));
    return sockets.set(host, socket).get(host);
  });
  const outcome = openTcp({ host: 'api.test', port: 443 }, signal).catch((error) => error);
  const alive = () => [...sockets].filter(([, socket]) => !socket.destroyed).map(([host]) => host);
  return { sockets, outcome, alive };
}

it.each([
  { '192.0.2.1': 1000, '2001:db8::1': 'ENETUNREACH' },
  { '192.0.2.1': 1000, '2001:db8::1': undefined },
  { '2001:db8::1': undefined, '2001:db8::2': undefined, '2001:db8::3': undefined, '192.0.2.1': 1000 },
])('finishes a slow handshake, and drops the others: %j', async (fates) => {
  const { sockets, outcome, alive } = race(fates);
  await vi.advanceTimersByTimeAsync(1250);
  expect(await outcome).toBe(sockets.get('192.0.2.1'));
  expect([alive(), vi.getTimerCount()]).toEqual([['192.0.2.1'], 0]);
});

it('reports the failure of the address that could be used', async () => {
  const { outcome } = race({ '2001:db8::1': 'ENETUNREACH', '192.0.2.1': 'ECONNREFUSED', '::2': 'EADDRNOTAVAIL' });
  expect((await outcome).code).toBe('ECONNREFUSED');
});

it('drops every attempt when it is aborted', async () => {
  const stop = new AbortController();
  const { outcome, alive } = race({ '192.0.2.1': undefined, '192.0.2.2': undefined, '::2': undefined }, stop.signal);
  await vi.advanceTimersByTimeAsync(300);
  stop.abort('enough');
  expect([await outcome, alive(), vi.getTimerCount()]).toEqual(['enough', [], 0]);
});
