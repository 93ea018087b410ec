import { describe, expect, it } from 'vitest';
import { nearMiss } from '../../src/explain/near-miss.ts';

describe('a near miss', () => {
  it.each([
    [{ app: 'web', tier: 'db' }, { app: 'web', tier: 'front' }, 'label tier is "db", but the selector wants "front"'],
    [{ app: 'web' }, { app: 'web', constructor: 'x' }, 'label constructor is missing, and the selector wants "x"'],
    [{ app: 'Web' }, { app: 'web' }, '"Web"'],
    [{ app: 'wbe' }, { app: 'web' }, '"wbe"'],
    [{ app: 'web-v2' }, { app: 'web' }, '"web-v2"'],
    [{ app: 'my_shop' }, { app: 'my-shop' }, '"my_shop"'],
    [{ 'app.kubernetes.io/name': 'web' }, { app: 'web' }, 'it has app.kubernetes.io/name=web'],
    [{ App: 'web' }, { app: 'web' }, 'it has App=web'],
  ])('says how %j differs from %j', (labels, selector, how) => {
    expect(nearMiss(labels, selector)).toContain(how);
  });

  it.each([
    [{ app: 'web', more: 'x' }, { app: 'web' }],
    [{ app: 'db' }, { app: 'web' }],
    [{}, { app: 'web' }],
    [{ team: 'web' }, { app: 'web' }],
    [
      { app: 'db', tier: 'back', env: 'prod' },
      { app: 'web', tier: 'front', env: 'prod' },
    ],
  ])('is not %j for %j', (labels, selector) => {
    expect(nearMiss(labels, selector)).toBeUndefined();
  });
});
