// Run by the catalog's benchmark in a network namespace of its own. Prints its figures as JSON.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { addAddresses, ip } from '../../cluster/harness/netns.ts';
import { CATALOG_RANGE, withCatalog } from '../cluster/catalog-cluster.ts';

const SECONDS = 30;
const size = Number(process.argv[2]);

addAddresses('198.18.255.1');
ip('route', 'add', 'local', CATALOG_RANGE, 'dev', 'lo');
let probes = 0;
const backend = createServer((socket) => {
  probes++;
  socket.on('error', () => {}).resume();
});
await once(backend.listen({ port: 5432, backlog: 4096 }), 'listening');

const figures = await withCatalog(
  size,
  { checks: [{ tcpSocket: { port: 'sql' } }] },
  async ({ troupe, untilReady }) => {
    await sleep(20_000);
    const [cpuBefore, probesBefore] = [troupe.cpuMs, probes];
    await sleep(SECONDS * 1000);
    const result = { cores: (troupe.cpuMs - cpuBefore) / 1000 / SECONDS, perSecond: (probes - probesBefore) / SECONDS };
    await untilReady(size);
    return result;
  },
);
backend.close();
console.log(JSON.stringify(figures));
