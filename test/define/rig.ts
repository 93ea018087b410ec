import { onTestFinished } from 'vitest';
import { defineKind } from '../../src/index.ts';
import { TestBed } from '../../src/testing.ts';

export const widgetKind = defineKind({ apiVersion: 'example.com/v1', kind: 'Widget', plural: 'widgets' });
export const partKind = defineKind({ apiVersion: 'example.com/v1', kind: 'Part', plural: 'parts' });
export const plantKind = defineKind({
  apiVersion: 'example.com/v1',
  kind: 'Plant',
  plural: 'plants',
  namespaced: false,
});

export function aWidget(name, spec = {}, metadata = {}) {
  return { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name, namespace: 'default', ...metadata }, spec };
}

export function start(types, options = {}) {
  const bed = new TestBed(types, options);
  onTestFinished(() => bed.stop());
  const crashes = [];
  bed.runtime.bus.on('crash', ({ actor, error }) => crashes.push(`${actor.key}: ${error.message}`));
  const { cluster } = bed;
  return {
    bed,
    cluster,
    crashes,
    reasons: () => cluster.list('Event').map(({ reason }) => reason),
    actor: (name) => [...bed.runtime.pools.values()][0].actors.get(`default/${name}`),
  };
}

/** A promise that the test resolves. */
export function gate() {
  let open;
  const passed = new Promise<void>((resolve) => (open = resolve));
  return { passed, open };
}

/** An `intercept` that answers each request for which `codeFor` gives a status with that status. */
export function refusing(codeFor) {
  return (transport) => ({
    close: () => transport.close(),
    send: async (request) => {
      const status = codeFor(request);
      return status ? { status, headers: {}, read: async () => {} } : transport.send(request);
    },
  });
}
