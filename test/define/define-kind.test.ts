import { defineActor, defineKind } from 'kube-troupe';
import { TestBed } from 'kube-troupe/testing';
import { z } from 'kube-troupe/zod';
import { describe, expect, test, vi } from 'vitest';
import { customResourceDefinitions } from '../../src/cli/custom-resource-definitions.ts';
import { ACCEPTED, aGadget, bareKind, DEFAULTS, gadgetKind, REFUSED } from './kind-cases.ts';

const names = { apiVersion: 'example.com/v1', kind: 'Widget', plural: 'widgets' };
const typeOf = (subject) => defineActor({ name: subject.plural, subject, desired: () => ({}) });
const clusterOf = (kind) => new TestBed(typeOf(kind)).cluster;

describe('TestBed, by a schema', () => {
  test.each(ACCEPTED.map(([given, stored = given]) => [given, stored]))('stores %j', (given, stored) => {
    expect(clusterOf(gadgetKind).create(aGadget('a', given)).spec).toEqual({ ...DEFAULTS, ...stored });
  });

  test.each(REFUSED)('refuses %j', (given, named) => {
    expect(() => clusterOf(gadgetKind).create(aGadget('a', given))).toThrow(named);
  });

  test('holds an update to the rules that name oldSelf, and a status to its schema', () => {
    const cluster = clusterOf(gadgetKind);
    cluster.create(aGadget('a', { disk: 'one' }));
    const patch = (body) => cluster.patch('Gadget', 'default', 'a', body);
    expect(() => patch({ spec: { disk: 'two' } })).toThrow('is immutable');
    expect(() => patch({ status: { made: 'x' } })).toThrow('status.made');
    expect(patch({ status: { made: 1 } }).status).toEqual({ made: 1 });
  });

  test('gives a spec that may be left out its defaults', () => {
    const bare = { apiVersion: 'example.com/v1', kind: 'Bare', metadata: { name: 'a' } };
    expect(clusterOf(bareKind).create(bare).spec).toEqual({ size: 2 });
  });

  test('warns of a rule that only a real server can check', () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    const kind = defineKind({ ...names, spec: z.object({ a: z.string() }), rules: [{ rule: 'isQuantity(self.a)' }] });
    clusterOf(kind).create({ ...aGadget('a', {}), kind: 'Widget', spec: { a: '1Gi' } });
    expect(warn).toHaveBeenCalledWith(expect.stringContaining('"isQuantity(self.a)"'));
    warn.mockRestore();
  });
});

const tree = z.object({
  get kids() {
    return z.array(tree);
  },
});
const variant = (type, x) => z.object({ type: z.literal(type), x });

test.each([
  [z.date(), ': a Date'],
  [z.array(z.bigint()).optional(), '[*]: a bigint'],
  [z.string().transform(Number), ': the API server cannot transform'],
  [z.string().trim().default(''), ': the API server cannot transform'],
  [z.string().catch(''), ': the API server cannot transform'],
  [z.object({ a: z.int().refine(Boolean).nullable() }), '.a: the API server cannot run a refinement'],
  [z.string().regex(/^(?!kube-)/), ": the API server's RE2"],
  [z.string().regex(/a/i), ': a pattern cannot have the flags'],
  [z.jwt(), ': the API server has no format'],
  [z.tuple([z.string()]), ": a list's items"],
  [z.union([z.string(), z.boolean()]), ': a field has one type'],
  [z.literal(['a', 1]), ': its values have several types'],
  [z.record(z.string().max(3), z.string()), ": a map's keys"],
  [z.object({ a: z.string() }).catchall(z.int()), ': an object has either'],
  [z.union([variant('a', z.int()), variant('b', z.boolean())]), '.x: it differs'],
  [z.union([variant('a', z.int().default(1)), variant('b', z.int())]), '.x: a default'],
  [z.int().min(1).default(0), ': its default does not fit'],
  [tree, '.kids[*]: it contains itself'],
])('a schema that no CRD can express is refused with its path: %#', (field, said) => {
  expect(() => defineKind({ ...names, spec: z.object({ field }) })).toThrow(`Widget.spec.field${said}`);
});

test.each([
  [{ spec: { type: 'object' } }, 'Widget.spec must be a schema'],
  [{ spec: z.string() }, 'Widget.spec must be an object'],
  [{ spec: z.object({}), status: z.object({ at: z.date() }) }, 'Widget.status.at'],
  [{ spec: z.object({}), apiVersion: 'apps/v1' }, 'a group of your own'],
  [{ spec: z.object({}), plural: 'Widgets' }, 'cannot use "Widgets"'],
  [{ spec: z.object({}), columns: { Size: '.spec.size' } }, '.spec.size, which is no field'],
  [{ status: z.object({}) }, 'needs a "spec"'],
  [{ labelSelector: 'a in b' }, 'labelSelector'],
  [{ fieldSelector: 'type' }, 'fieldSelector'],
])('a wrong declaration is refused: %#', (fields, said) => {
  expect(() => defineKind({ ...names, ...fields })).toThrow(said);
});

test("another library's schema fits", () => {
  const input = () => ({ type: 'object', properties: { a: { type: ['string', 'null'] } } });
  const { schema } = defineKind({ ...names, spec: { '~standard': { vendor: 'other', jsonSchema: { input } } } });
  expect(schema.properties.spec.properties).toEqual({ a: { type: 'string', nullable: true } });
});

test('declarations share a kind only if they see the same', () => {
  const lean = defineKind({ ...names, labelSelector: { b: '2', a: '1' }, fieldSelector: 'a=b', metadataOnly: true });
  expect(lean).toMatchObject({ labelSelector: 'a=1,b=2', fieldSelector: 'a=b', metadataOnly: true });
  expect(lean).toBe(defineKind({ ...names, labelSelector: 'a=1,b=2', fieldSelector: 'a=b', metadataOnly: true }));
  expect(lean).not.toBe(defineKind({ ...names, metadataOnly: true }));
  expect(Object.keys(lean.fromJson(aGadget('a', {})))).toEqual(['apiVersion', 'kind', 'metadata']);
});

test('two schemas for one CRD are refused', () => {
  const types = [z.int(), z.string()].map((a) => typeOf(defineKind({ ...names, spec: z.object({ a }) })));
  expect(customResourceDefinitions([types[0], types[0]])).toHaveLength(1);
  expect(() => customResourceDefinitions(types)).toThrow('two declarations of widgets.example.com differ');
});
