import { aService, TestBed } from 'kube-troupe/testing';
import { describe, expect, it, vi } from 'vitest';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { holdEvents } from '../../src/cli/hold-events.ts';
import { ConnectionError } from '../../src/kube/connection/connection-error.ts';
import { createLog } from '../../src/observe/log/create-log.ts';
import { logListeners } from '../../src/observe/log/log-listeners.ts';

function capture(options = {}, isTerminal = false) {
  const lines = [];
  const log = createLog(
    { level: 'info', format: 'auto', ...options },
    { isTerminal, write: (line) => lines.push(line) },
  );
  return { log, lines };
}

describe('a log line', () => {
  it('is JSON, unless it goes to a terminal', () => {
    const { log, lines } = capture();
    log.info({ url: 'x' }, 'listening');
    expect(JSON.parse(lines[0])).toEqual({
      level: 'info',
      time: expect.stringMatching(/Z$/),
      url: 'x',
      msg: 'listening',
    });
  });

  it("is readable on a terminal, where a cluster's text stays text", () => {
    vi.stubEnv('NO_COLOR', '1');
    const { log, lines } = capture({}, true);
    log.warn({ subject: 'a\u009b b', count: 2 }, 'one\x1b[2J\ntwo %s');
    expect(lines[0].slice(9)).toBe('WARN  one\\u001b[2J\\ntwo %s subject="a\\u009b b" count=2\n');
    vi.unstubAllEnvs();
  });
});

describe('the log of a runtime', () => {
  function start(types, level = 'info') {
    const { log, lines } = capture({ level });
    const rig = { fault: () => undefined, said: () => lines.splice(0).map((line) => JSON.parse(line)) };
    const intercept = (transport) => ({
      send: async (request) => rig.fault(request) ?? transport.send(request),
      close: () => transport.close(),
    });
    const bed = new TestBed(types, { intercept });
    holdEvents(bed.runtime.bus)(logListeners(log, bed.runtime));
    return Object.assign(rig, { bed });
  }
  const answer = (status, message) => ({
    status,
    headers: { 'content-type': 'application/json' },
    read: async (onChunk) => onChunk(Buffer.from(JSON.stringify({ kind: 'Status', code: status, message }))),
  });

  it.each([
    ['an outage', () => Promise.reject(new ConnectionError('cannot reach it')), 'cannot reach it'],
    ['an expired token', () => answer(401, 'Unauthorized'), 'log in again'],
  ])('tells of %s once, of its end once, and of the next one again', async (_name, fault, text) => {
    const rig = start(endpointSliceType());
    await rig.bed.settle();
    for (const round of [1, 2]) {
      rig.said();
      rig.fault = fault;
      rig.bed.cluster.breakWatches();
      await rig.bed.clock.advance(600_000);
      const errors = rig.said().filter(({ level }) => level === 'error');
      expect(errors).toMatchObject([{ msg: expect.stringContaining(text) }]);
      rig.fault = () => undefined;
      rig.bed.cluster.create(aService(`web-${round}`));
      await rig.bed.settle();
      expect(rig.said()).toMatchObject([{ msg: 'watching again' }]);
    }
  });

  it('tells of a missing verb once, however many actors in however many namespaces retry', async () => {
    const rig = start(endpointSliceType());
    await rig.bed.settle();
    rig.said();
    rig.fault = ({ method, path }) => {
      const [, namespace] = /namespaces\/(\w+)\/endpointslices/.exec(path) ?? [];
      const denial = `User "u" cannot create resource "endpointslices" in API group "discovery.k8s.io" in the namespace "${namespace}"`;
      return method === 'POST' && namespace ? answer(403, denial) : undefined;
    };
    for (const namespace of ['a', 'b'])
      for (const name of ['x', 'y']) rig.bed.cluster.create(aService(name, { namespace }));
    await rig.bed.clock.advance(1_200_000);
    expect(rig.said()).toMatchObject([
      { level: 'error', type: 'endpointslice', msg: expect.stringMatching(/lacks the RBAC verb "create".*grant it/) },
    ]);
  });

  it('tells of a crash once, with its stack', async () => {
    const rig = start({ ...endpointSliceType(), desired: () => JSON.parse('') });
    rig.bed.cluster.create(aService('web'));
    await rig.bed.clock.advance(600_000);
    expect(rig.said().filter(({ level }) => level !== 'info')).toMatchObject([
      { level: 'error', subject: 'default/web', stack: expect.stringContaining('log.test.ts') },
    ]);
  });

  it('has a line for each write at debug level', async () => {
    const rig = start(endpointSliceType(), 'debug');
    rig.bed.cluster.create(aService('web'));
    const [{ name }] = await rig.bed.settle();
    expect(rig.said().filter(({ msg }) => msg === 'wrote')).toMatchObject([{ verb: 'create', name }]);
  });
});
