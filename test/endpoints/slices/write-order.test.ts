import { expect, it } from 'vitest';
import { endpointSliceKind } from '../../../src/kube/kinds/endpoint-slice.ts';
import { orderSliceWrites, type SliceChangeset } from '../../../src/endpoints/slices/write-order.ts';
import { Rig } from './rig.ts';

const OWNER = { apiVersion: 'v1', kind: 'Service', name: 'web', uid: 'ours' };

/** Each letter is an endpoint, ready if it is in lower case. A slice without a name is one to create. */
function slice(name: string, letters: string, { port = 80, addressType = 'IPv4', uid = 'ours' } = {}) {
  return endpointSliceKind.fromJson({
    metadata: { name, ownerReferences: [{ ...OWNER, uid }] },
    addressType,
    ports: [{ port }],
    endpoints: letters.split('').map((letter) => ({
      addresses: [letter.toLowerCase()],
      conditions: { ready: letter === letter.toLowerCase() },
    })),
  });
}

const update = (name: string, before: string, after: string) => ({
  before: slice(name, before),
  after: slice(name, after),
});

/** The writes as text. Those in `refused` are not made. */
function order(changeset: SliceChangeset, refused: string[] = []): string[] {
  const writes: string[] = [];
  for (const sequence of orderSliceWrites(changeset, { managedBy: 'test', limit: 3 })) {
    for (let step = sequence.next(true); !step.done; step = sequence.next(!refused.includes(writes.at(-1)!))) {
      const { verb, before, after } = step.value;
      const letters = after?.endpoints.map(({ addresses }) => addresses[0]).join('');
      writes.push([verb, before?.metadata.name, letters].filter(Boolean).join(' '));
    }
  }
  return writes;
}

const V6 = { addressType: 'IPv6' };

it.each<[string, SliceChangeset, string[]]>([
  ['recycles a slice', { create: [slice('', 'b')], delete: [slice('X', 'a')] }, ['update X b']],
  [
    'never recycles across families',
    { create: [slice('', 'b')], delete: [slice('Y', 'a', V6)] },
    ['create b', 'delete Y'],
  ],
  [
    'keeps the create of the other family',
    { create: [slice('', 'a'), slice('', 'b', V6)], delete: [slice('Y', 'c', V6)] },
    ['create a', 'update Y b'],
  ],
  [
    'recycles in both families',
    { create: [slice('', 'a'), slice('', 'b', V6)], delete: [slice('Y', 'c', V6), slice('X', 'd')] },
    ['update X a', 'update Y b'],
  ],
  [
    'recycles a slice only once',
    { create: [slice('', 'a'), slice('', 'b')], delete: [slice('X', 'c')] },
    ['update X a', 'create b'],
  ],
  [
    "never recycles another owner's slice",
    { create: [slice('', 'a')], delete: [slice('X', 'a', { uid: 'old' })] },
    ['create a', 'delete X'],
  ],
  [
    'recycles the slice whose endpoints stay in it',
    {
      create: [slice('', 'cd', { port: 81 }), slice('', 'ab', { port: 81 })],
      delete: [slice('X', 'ab'), slice('Y', 'cd')],
    },
    ['update Y cd', 'update X ab'],
  ],
  [
    'adds first where recycling would drop a ready endpoint',
    { create: [slice('', 'ac'), slice('', 'bd')], delete: [slice('X', 'ab'), slice('Y', 'cd')] },
    ['create ac', 'update X bd', 'delete Y'],
  ],
  [
    'does not guard unready endpoints',
    { create: [slice('', 'AC'), slice('', 'BD')], delete: [slice('X', 'AB'), slice('Y', 'CD')] },
    ['update X ac', 'update Y bd'],
  ],
  [
    'writes the slice that gains an endpoint before the one that loses it',
    { update: [update('X', 'ab', 'a'), update('Y', 'c', 'cb')] },
    ['update Y cb', 'update X a'],
  ],
  [
    'breaks a swap with a new slice',
    { update: [update('X', 'ab', 'ad'), update('Y', 'cd', 'cb')] },
    ['create ad', 'update Y cb', 'delete X'],
  ],
  [
    'adds nothing for an owner that is being deleted, but still recycles',
    { create: [slice('', 'a'), slice('', 'b')], delete: [slice('X', 'c')], withoutAdding: true },
    ['update X a'],
  ],
])('%s', (_rule, changeset, writes) => {
  expect(order(changeset)).toEqual(writes);
});

it('holds back the writes that count on a refused one, and makes the others', () => {
  const changeset = {
    create: [slice('', 'bc')],
    update: [update('X', 'ab', 'a'), update('Y', 'd', 'de')],
    delete: [slice('Z', 'c', { uid: 'old' }), slice('W', 'f', { uid: 'old' })],
  };
  expect(order(changeset, ['create bc'])).toEqual(['create bc', 'update Y de', 'delete W']);
});

it('refuses a slice over the limit before any write', () => {
  expect(() => order({ create: [slice('', 'a')], update: [update('X', 'b', 'bcde')] })).toThrow('over the limit of 3');
});

it('changes the port of a fresh Service with one update a slice', () => {
  const rig = new Rig();
  rig.setPods(0, 250);
  rig.sync();
  rig.configure({ ports: [{ name: 'http', port: 80, targetPort: 9090 }] });
  expect(rig.sync()).toEqual(['update', 'update', 'update']);
});
