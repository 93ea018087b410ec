import { request as plainRequest } from 'node:http';
import { request as tlsRequest } from 'node:https';
import { connect } from 'node:net';
import type { ProbeTarget } from './probe-targets.ts';

/** Makes one attempt, and calls `done` once, with nothing for a success. Returns the way to give the attempt up. */
export type Dialer = (probe: ProbeTarget, done: (failure?: string) => void) => () => void;

/** It connects to `probe.ip` alone: no name is resolved, no proxy used, no redirect followed, and no body read. */
export const dial: Dialer = ({ ip, port, http }, done) => {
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
  const options = {
    host: ip,
    port,
    path: http.path,
    agent: false,
    servername: http.dnsName,
    rejectUnauthorized: false,
  };
  const request = (http.tls ? tlsRequest : plainRequest)(options, ({ statusCode = 0 }) => {
    request.off('error', fail).destroy();
    done(statusCode >= 200 && statusCode < 400 ? undefined : `HTTP ${statusCode}`);
  });
  request.on('error', () => {}).once('error', fail);
  try {
    request.setHeader('user-agent', 'kube-troupe-probe');
    if (http.dnsName) request.setHeader('host', `${http.dnsName}:${port}`);
    for (const { name, value } of http.headers) request.setHeader(name, value);
    request.end();
  } catch (error) {
    request.destroy(error as Error);
  }
  return () => request.destroy();
};
