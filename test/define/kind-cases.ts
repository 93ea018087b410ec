// One kind with every construct that a CRD can express, and what a server must make of objects of it.
import { defineKind } from 'kube-troupe';
import { z } from 'kube-troupe/zod';

const port = z.int().min(1).max(65535).meta({ id: 'Port' });

export const gadgetKind = defineKind({
  apiVersion: 'example.com/v1',
  kind: 'Gadget',
  plural: 'gadgets',
  shortNames: ['gad'],
  spec: z.object({
    image: z.string().min(1).max(20).describe('What it runs'),
    min: z.int().default(1),
    max: z.int().default(3),
    share: z.number().positive().lt(1).multipleOf(0.05).optional(),
    tier: z.enum(['gold', 'iron']).default('iron'),
    size: z.union([z.literal(1), z.literal(2)]).optional(),
    surge: z.union([z.int().min(0), z.string().regex(/^\d+%$/)]).optional(),
    note: z.string().nullable().optional(),
    limits: z.object({ cpu: z.string().default('1') }).prefault({}),
    labels: z.record(z.string(), z.string()).optional(),
    byZone: z.partialRecord(z.enum(['a', 'b']), port).optional(),
    values: z.looseObject({ known: z.boolean().optional() }).optional(),
    anything: z.unknown().optional(),
    ports: z
      .array(z.object({ name: z.string(), port, protocol: z.string().default('TCP') }))
      .max(2)
      .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] })
      .optional(),
    source: z
      .discriminatedUnion('type', [
        z.object({ type: z.literal('git'), url: z.url() }),
        z.object({ type: z.literal('host'), host: z.hostname() }),
      ])
      .optional(),
    at: z.iso.datetime().optional(),
    mail: z.email().optional(),
    ip: z.ipv4().optional(),
    id: z.uuid().optional(),
    path: z.string().startsWith('/').endsWith('.txt').optional(),
    disk: z
      .string()
      .meta({ 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'is immutable' }] })
      .optional(),
  }),
  status: z.object({ made: z.int(), observedGeneration: z.int() }),
  rules: [{ rule: 'self.min + 1 <= self.max', message: 'min must be below max' }],
  columns: { Max: '.spec.max', At: '.spec.at', Ready: '.status.conditions[?(@.type=="Ready")].status' },
});

export const bareKind = defineKind({
  apiVersion: 'example.com/v1',
  kind: 'Bare',
  plural: 'bares',
  namespaced: false,
  spec: z.object({ size: z.int().default(2) }),
});

export const DEFAULTS = { image: 'a', min: 1, max: 3, tier: 'iron', limits: { cpu: '1' } };

/** What is given beside the image, and what is stored if that differs. */
export const ACCEPTED: [object, object?][] = [
  [{}],
  [{ tier: null, limits: {} }, {}],
  [{ share: 0.15, size: 2, surge: '25%', note: null, labels: { a: 'b' }, byZone: { a: 80 } }],
  [{ surge: 0, values: { known: true, more: [1] }, anything: { a: [{}] }, path: '/a.txt' }],
  [{ ports: [{ name: 'a', port: 80 }] }, { ports: [{ name: 'a', port: 80, protocol: 'TCP' }] }],
  [{ source: { type: 'git', url: 'https://example.com/a' }, at: '2025-01-01T00:00:00Z', mail: 'a@example.com' }],
  [{ source: { type: 'host', host: 'example.com' }, ip: '10.0.0.1', id: '123e4567-e89b-42d3-a456-426614174000' }],
];

/** What is given beside the image, and what the refusal names. */
export const REFUSED: [object, string][] = [
  [{ image: undefined }, 'spec.image'],
  [{ image: '' }, 'spec.image'],
  [{ image: 7 }, 'spec.image'],
  [{ imgae: 'a' }, 'spec.imgae'],
  [{ min: 1.5 }, 'spec.min'],
  [{ min: 3 }, 'min must be below max'],
  [{ share: 0 }, 'spec.share'],
  [{ share: 1 }, 'spec.share'],
  [{ share: 0.12 }, 'spec.share'],
  [{ tier: 'tin' }, 'spec.tier'],
  [{ size: 3 }, 'spec.size'],
  [{ surge: -1 }, 'spec.surge'],
  [{ surge: 'many' }, 'spec.surge'],
  [{ surge: true }, 'spec.surge'],
  [{ labels: { a: 1 } }, 'spec.labels.a'],
  [{ byZone: { c: 1 } }, 'spec.byZone.c'],
  [{ values: { known: 1 } }, 'spec.values.known'],
  [{ ports: [{ name: 'a', port: 0 }] }, 'spec.ports[0].port'],
  [{ ports: [1, 2].map((each) => ({ name: 'a', port: each })) }, 'spec.ports[1]'],
  [{ ports: ['a', 'b', 'c'].map((name) => ({ name, port: 1 })) }, 'spec.ports'],
  [{ source: { type: 'git', host: 'example.com' } }, 'spec.source'],
  [{ source: { type: 'git', url: 'nowhere' } }, 'spec.source.url'],
  [{ source: { type: 'host', host: 'a b' } }, 'spec.source.host'],
  [{ at: 'noon' }, 'spec.at'],
  [{ mail: 'a' }, 'spec.mail'],
  [{ path: '/a.png' }, 'spec.path'],
];

export const aGadget = (name: string, spec: object) => ({
  apiVersion: 'example.com/v1',
  kind: 'Gadget',
  metadata: { name },
  spec: { image: 'a', ...spec },
});
