import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer } from 'node:net';
import { listen } from './rig.ts';

/** Whatever is asked for, a tunnel leads to this loopback port. */
function relay(socket, port) {
  const upstream = connect(port, '127.0.0.1').on('error', () => socket.destroy());
  socket.on('close', () => upstream.destroy());
  socket.pipe(upstream).pipe(socket);
}

export async function httpProxy(port, status = 200, pair?) {
  const requests = [];
  let isStalled = false;
  const server = (pair ? createHttpsServer(pair) : createHttpServer()).on('connect', (request, socket) => {
    requests.push(request);
    if (isStalled) return;
    socket.write(`HTTP/1.1 ${status} Answer\r\n\r\n`);
    if (status === 200) relay(socket, port);
  });
  const listening = await listen(server);
  return {
    ...listening,
    requests,
    stall: () => (isStalled = true),
    url: `${pair ? 'https' : 'http'}://127.0.0.1:${listening.port}`,
  };
}

export async function socksProxy(port, reply = 0) {
  const server = createServer(async (socket) => {
    await once(socket, 'data');
    socket.write(Buffer.of(5, 0));
    await once(socket, 'data');
    socket.write(Buffer.of(5, reply, 0, 1, 127, 0, 0, 1, 0, 0));
    if (reply === 0) relay(socket, port);
  });
  const listening = await listen(server);
  return { ...listening, url: `socks5://127.0.0.1:${listening.port}` };
}
