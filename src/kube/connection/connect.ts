import { type Clock, systemClock } from '../../base/clock.ts';
import type { Transport } from '../transport.ts';
import { credentialSource } from './credential-source.ts';
import { Credentials } from './credentials.ts';
import { findTarget, type Lookup } from './find-target.ts';
import { readPem } from './read-pem.ts';
import { ServerTransport } from './server-transport.ts';

/** The environment and the clock are by default the process's. */
export interface ConnectOptions extends Partial<Lookup> {
  readonly clock?: Clock;
}

export interface Connection {
  /** Rejects with `ConnectionError` when no answer comes. Close it, or it keeps the process alive. */
  readonly transport: Transport;
  /** The server's URL, fit to print. */
  readonly server: string;
  /** The context's or the Pod's namespace; empty if there is none. */
  readonly namespace: string;
  /** Only where the Pod's service account is in use. */
  readonly podNamespace: string | undefined;
}

/** Finds the cluster as kubectl does and loads its credentials, or throws `InputError`. The first request dials. */
export async function connect(options: ConnectOptions = {}): Promise<Connection> {
  const { env = process.env, clock = systemClock } = options;
  const target = findTarget({ ...options, env });
  // Read now only so that a bad one is reported as the user's mistake; each connection reads it afresh.
  readPem(target.authority);
  const credentials = await Credentials.load(credentialSource(target, env, clock), clock);
  return {
    transport: new ServerTransport(target, credentials, clock),
    server: target.server,
    namespace: target.namespace,
    podNamespace: (target.inPod && target.namespace) || undefined,
  };
}
