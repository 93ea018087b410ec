import { expect, it } from 'vitest';
import { schemaShape } from '../../../src/explain/files/schema-shape.ts';

it('keeps a null that a schema allows, and the unknown fields that it preserves', () => {
  const properties = { note: { type: 'string', nullable: true }, size: { type: 'integer' } };
  const spec = { type: 'object', properties, 'x-kubernetes-preserve-unknown-fields': true };
  const shape = schemaShape({ type: 'object', properties: { spec } });
  expect(shape({ spec: { note: null, size: null, more: 1 } }, '')).toEqual({ spec: { note: null, more: 1 } });
});
