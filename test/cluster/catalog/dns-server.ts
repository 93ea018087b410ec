import { createSocket } from 'node:dgram';
import { once } from 'node:events';

/** Answers A queries for any name with `address`, and while that is unset with SERVFAIL, or NXDOMAIN if it is `gone`. */
export async function startDnsServer() {
  const socket = createSocket('udp4');
  const server = {
    address: undefined as string | undefined,
    gone: false,
    failures: 0,
    port: 0,
    stop: () => socket.close(),
  };
  socket.on('message', (query, { port, address }) => {
    const end = query.indexOf(0, 12) + 5;
    const reply = Buffer.from(query.subarray(0, end));
    const answers = server.address && query.readUInt16BE(end - 4) === 1;
    if (!server.address) server.failures++;
    reply.writeUInt16BE(server.address ? 0x8180 : server.gone ? 0x8183 : 0x8182, 2);
    reply.fill(0, 6, 12).writeUInt16BE(answers ? 1 : 0, 6);
    // A pointer to the question's name, type A, class IN, a TTL of 1 s, and 4 bytes of data.
    const record = answers ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 1, 0, 4, ...server.address!.split('.').map(Number)] : [];
    socket.send(Buffer.concat([reply, Buffer.from(record)]), port, address);
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  server.port = socket.address().port;
  return server;
}
