import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { type Election, type ElectionOptions, resolveElection } from './election-options.ts';

/** This process's part in an election, under a new identity. The Lease is by default in the Pod's namespace. */
export function ownElection(options: Omit<ElectionOptions, 'identity'>, podNamespace?: string): Election {
  const identity = `${hostname()}_${randomUUID()}`;
  return resolveElection({ ...options, identity, namespace: options.namespace ?? podNamespace });
}
