import { children, defineActor, defineKind, fields, status } from 'kube-troupe';
import { describe, expect, it } from 'vitest';
import { createMachine } from 'xstate';
import { parseAllDocuments } from 'yaml';
import { endpointsType } from '../../actors/endpoints/index.ts';
import { endpointSliceType } from '../../actors/endpointslice/index.ts';
import { grantsFor } from '../../src/cli/rbac/grants-for.ts';
import { rulesByNamespace } from '../../src/cli/rbac/rules-by-namespace.ts';
import { Folder } from './folder.ts';

const lease = { namespace: 'home', name: 'troupe' };
const LEASE = { 'home leases': 'create', 'home leases troupe': 'get list watch update' };
const READS = { endpointslices: 'list watch', nodes: 'list watch', pods: 'list watch', services: 'list watch' };

/** Verbs by `[namespace] resource [name]`. */
function rights(mode, types, more = {}) {
  const rules = rulesByNamespace(grantsFor({ mode, types, namespaces: [], lease, ...more }));
  return Object.fromEntries(
    [...rules].flatMap(([namespace, list]) =>
      list.map(({ resources, resourceNames = [], verbs }) => [
        [namespace, ...resources, ...resourceNames].join(' ').trim(),
        verbs.join(' '),
      ]),
    ),
  );
}

const kind = (name, namespaced = true) =>
  defineKind({ apiVersion: 'a.test/v1', kind: name, plural: `${name}s`, namespaced });

describe('the derived RBAC', () => {
  it('only reads, and has no Lease, where no type writes', () => {
    expect(rights('shadow', [endpointSliceType()])).toEqual(READS);
    expect(rights('alongside', [endpointSliceType()])).toEqual(READS);
  });

  it('lets a writing type write its own kinds, Events and the one Lease', () => {
    expect(rights('replace', [endpointSliceType()])).toEqual({
      ...READS,
      ...LEASE,
      endpointslices: 'list watch create update delete',
      services: 'get list watch',
      'services/finalizers': 'update',
      events: 'create patch',
    });
  });

  it('has no finalizers for objects without an owner, and no Lease without election', () => {
    const resources = Object.keys(rights('replace', [endpointsType()], { lease: undefined }));
    expect(resources).toEqual(['endpoints', 'events', 'pods', 'services']);
  });

  it('lets the state of cluster-scoped subjects be written in its namespace alone, which must be watched', () => {
    const [subject, states] = [kind('db', false), createMachine({})];
    const types = [defineActor({ name: 'db', subject, states, durable: { namespace: 'ops' }, desired: () => ({}) })];
    expect(rights('alongside', types)).toMatchObject({ secrets: 'list watch', 'ops secrets': 'create patch delete' });
    expect(rights('alongside', types, { namespaces: ['a', 'ops'] })).toMatchObject({
      'a secrets': 'list watch',
      'ops secrets': 'list watch create patch delete',
    });
    expect(() => rights('alongside', types, { namespaces: ['a'] })).toThrow('keeps its state in the namespace ops');
  });

  it('gives a status its subresource alone, and a finalizer a patch of the subject', () => {
    const subject = kind('db');
    const definition = { name: 'db', subject, owns: { status: status(subject) }, desired: () => ({}) };
    const expected = { ...LEASE, dbs: 'list watch', 'dbs/status': 'patch', events: 'create patch' };
    expect(rights('alongside', [defineActor(definition)])).toEqual(expected);
    const finalizing = defineActor({ ...definition, finalize() {} });
    expect(rights('alongside', [finalizing])).toEqual({ ...expected, dbs: 'list watch patch' });
  });

  it('gives fields() a patch alone, and "once" a patch of the subject', () => {
    const definition = { name: 'db', subject: kind('db'), desired: () => ({}) };
    const rightsFor = (parts) => rights('alongside', [defineActor({ ...definition, owns: { parts } })]);
    const expected = { ...LEASE, dbs: 'get list watch', parts: 'list watch patch', events: 'create patch' };
    expect(rightsFor(fields(kind('part')))).toEqual(expected);
    expect(rightsFor(children(kind('part'), { once: true })).dbs).toBe('get list watch patch');
  });

  it('keeps to the namespaces, but for cluster-scoped kinds and their Events', () => {
    const owns = { parts: children(kind('part')) };
    const type = defineActor({ name: 'site', subject: kind('site', false), owns, desired: () => ({}) });
    expect(rights('alongside', [type], { namespaces: ['a', 'b', 'a'] })).toEqual({
      ...LEASE,
      sites: 'get list watch',
      'sites/finalizers': 'update',
      'a parts': 'list watch create patch delete',
      'b parts': 'list watch create patch delete',
      'default events': 'create patch',
    });
  });

  it('is printed so that kubectl reads every name as text', async () => {
    const folder = new Folder();
    const { stdout } = await folder.troupe('rbac', '-n', 'no,010', '--service-account=on/y', '--controllers=endpoints');
    folder.remove();
    const objects = parseAllDocuments(stdout, { version: '1.1' }).map((document) => document.toJS());
    expect(objects.map(({ kind, metadata }) => [kind, metadata.namespace])).toEqual([
      ['ServiceAccount', 'on'],
      ...['010', 'no'].flatMap((namespace) => [
        ['Role', namespace],
        ['RoleBinding', namespace],
      ]),
    ]);
    expect(objects[2].subjects).toEqual([{ kind: 'ServiceAccount', namespace: 'on', name: 'y' }]);
  });
});
