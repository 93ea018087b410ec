import { request as plainRequest } from 'node:http';
import { request as tlsRequest } from 'node:https';
import { connect } from 'node:net';
import { checkGrpc } from './grpc-check.ts';
import { firstRequest, type HttpRequest, judgeReply } from './http-check.ts';
import type { ProbeTarget } from './probe-targets.ts';

/** Makes one attempt, and calls `done` once, with nothing for a success. Returns the way to give the attempt up. */
export type Dialer = (probe: ProbeTarget, done: (failure?: string) => void) => () => void;

/** Like the kubelet, it takes bare line feeds and large headers. A connection has one reply, so nothing can be smuggled. */
const LENIENT = { insecureHTTPParser: true, maxHeaderSize: 2 ** 20, rejectUnauthorized: false, agent: false };

/** It connects to `probe.ip` alone, after a redirect too: no name is resolved, no proxy used, and no HTTP body read. */
export const dial: Dialer = ({ ip, port, http, grpc }, done) => {
  if (grpc) return checkGrpc(ip, port, grpc.service, done);
  // A message could quote the peer, so only the code is kept.
  const fail = (error: NodeJS.ErrnoException): void => done(error.code ?? 'the connection failed');
  if (!http) {
    const socket = connect({ host: ip, port }, () => {
      socket.destroy();
      done();
    });
    socket.on('error', fail);
    return () => socket.destroy();
  }
  let giveUp = (): void => {};
  const send = (hop: HttpRequest): void => {
    const options = { ...LENIENT, host: ip, port: hop.port, path: hop.path, servername: http.dnsName };
    const request = (hop.tls ? tlsRequest : plainRequest)(options);
    const close = (): void => void request.off('error', fail).destroy();
    giveUp = close;
    request.on('error', () => {}).once('error', fail);
    for (const event of ['response', 'upgrade'] as const) {
      request.once(event, ({ statusCode = 0, headers }) => {
        close();
        const outcome = judgeReply(hop, statusCode, headers.location);
        if (typeof outcome === 'object') send(outcome);
        else done(outcome);
      });
    }
    try {
      request.setHeader('host', hop.host);
      for (const { name, value } of hop.headers) request.appendHeader(name, value);
      request.end();
    } catch (error) {
      request.destroy(error as Error);
    }
  };
  send(firstRequest(ip, port, http));
  return () => giveUp();
};
