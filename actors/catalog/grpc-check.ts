import { connect } from 'node:http2';
import { hostOf } from './probe-targets.ts';

/** `HealthCheckResponse.ServingStatus` of grpc.health.v1, by number. */
const STATUSES = ['UNKNOWN', 'SERVING', 'NOT_SERVING', 'SERVICE_UNKNOWN'];
/** A byte that says whether the message is compressed, and four for its length. */
const PREFIX_BYTES = 5;
const MOST_BYTES = 4096;

/** One call of the gRPC health protocol without TLS, as the kubelet makes it. Only `SERVING` passes. */
export function checkGrpc(ip: string, port: number, service: string, done: (failure?: string) => void): () => void {
  const session = connect(`http://${hostOf(ip)}:${port}`, { settings: { enablePush: false } });
  let open = true;
  const close = (): void => {
    open = false;
    session.destroy();
  };
  const end = (failure?: string): void => {
    if (!open) return;
    close();
    done(failure);
  };
  // A message could quote the peer, so only the code is kept. A stream's error wraps the connection's.
  const fail = (error: NodeJS.ErrnoException): void =>
    end(((error.cause as NodeJS.ErrnoException | undefined) ?? error).code ?? 'the connection failed');
  const call = session.on('error', fail).request({
    ':method': 'POST',
    ':path': '/grpc.health.v1.Health/Check',
    'content-type': 'application/grpc',
    te: 'trailers',
    'user-agent': 'kube-probe/1.0 (kube-troupe-probe)',
  });
  let body = Buffer.alloc(0);
  const judge = (code: unknown): void =>
    end(code === '0' ? failureIn(body) : `gRPC status ${/^\d{1,2}$/.test(String(code)) ? Number(code) : 'missing'}`);
  let trailed: unknown;
  call.on('error', fail);
  call.on('response', (headers) => {
    if (headers[':status'] !== 200) end(`HTTP ${headers[':status']}`);
    trailed = headers['grpc-status'];
  });
  call.on('trailers', (trailers: Record<string, unknown>) => (trailed = trailers['grpc-status']));
  call.on('data', (chunk: Buffer) => {
    body = Buffer.concat([body, chunk]);
    if (body.length > MOST_BYTES) end('the gRPC reply is too long');
  });
  call.on('close', () => judge(trailed));
  call.end(requestFor(service));
  return close;
}

/** The schema keeps the name below 128 bytes, so that its length takes one. */
function requestFor(service: string): Buffer {
  const name = Buffer.from(service);
  const message = name.length > 0 ? [0x0a, name.length, ...name] : [];
  return Buffer.from([0, 0, 0, 0, message.length, ...message]);
}

/** The reply's one field is left out when it is 0. */
function failureIn(body: Buffer): string | undefined {
  if (body[0] !== 0) return 'the gRPC reply is malformed';
  const status = body[PREFIX_BYTES] === 0x08 ? STATUSES[body[PREFIX_BYTES + 1] ?? 0] : undefined;
  return status === 'SERVING' ? undefined : `gRPC ${status ?? 'UNKNOWN'}`;
}
