import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RadixTree } from '../../src/base/radix-tree.ts';

const key = fc.string({ unit: fc.constantFrom('a', 'b'), maxLength: 5 });
const steps = fc.array(fc.tuple(fc.boolean(), key, fc.nat(2)), { maxLength: 60, size: 'max' });

test('the tree answers as a plain list would, and keeps no node without a purpose', () => {
  const property = fc.property(steps, key, (all, text) => {
    const tree = new RadixTree();
    const model = new Map();
    for (const [adds, name, n] of all) {
      const value = `${name}#${n}`;
      tree[adds ? 'add' : 'delete'](name, value);
      if (adds) model.set(value, name);
      else model.delete(value);
    }
    const where = (holds) => new Set([...model].filter(([, name]) => holds(name)).map(([value]) => value));
    expect(new Set(tree.along(text))).toEqual(where((name) => text.startsWith(name)));
    expect(new Set(tree.under(text))).toEqual(where((name) => name.startsWith(text)));
    expect(tree.size).toBeLessThanOrEqual(2 * new Set(model.values()).size);
    for (const [value, name] of model) tree.delete(name, value);
    expect(tree.size).toBe(0);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
