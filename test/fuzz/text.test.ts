import { isIP, SocketAddress } from 'node:net';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { toMillis } from '../../src/kube/kinds/quantity.ts';
import { DecodeError } from '../../src/kube/wire/decode-error.ts';
import {
  LabelSelectorError,
  matchesLabelSelector,
  parseLabelSelector,
  type Requirement,
} from '../../src/base/label-selector.ts';
import { parseIp } from '../../src/base/ip.ts';
import { parseDuration } from '../../src/base/parse-duration.ts';
import { damaged, fuzz, seeded, unlessRefused } from './outcomes.ts';

const oneOf = fc.constantFrom;

describe('label selectors', () => {
  const key = oneOf('app', 'example.test/tier', 'in', 'notin', 'constructor', 'a'.repeat(63));
  const values = fc.uniqueArray(oneOf('web', '', 'in', '7', 'a.b-c_d'), { minLength: 1 });
  const requirement: fc.Arbitrary<Requirement> = fc.oneof(
    fc.record({ key, operator: oneOf('In', 'NotIn'), values }),
    fc.record({ key, operator: oneOf('Exists', 'DoesNotExist'), values: fc.constant([]) }),
    fc.record({ key, operator: oneOf('Gt', 'Lt'), values: fc.nat().map((bound) => [`${bound}`]) }),
  );
  const selectors = fc.array(requirement, { maxLength: 4 });
  const print = (selector: readonly Requirement[]) =>
    selector
      .map(({ key: name, operator, values: list }) => {
        const forms = {
          In: ` in (${list.join()})`,
          NotIn: ` notin (${list.join()})`,
          Gt: `>${list[0]}`,
          Lt: `<${list[0]}`,
        };
        return operator === 'Exists' ? name : operator === 'DoesNotExist' ? `!${name}` : name + forms[operator];
      })
      .join(', ');

  it('read back as they were printed', () => {
    fc.assert(
      fc.property(selectors, (selector) => {
        expect(parseLabelSelector(print(selector))).toEqual(selector);
      }),
      seeded,
    );
  });

  it('are refused in one line when damaged, or else mean something that can be printed and matched', () => {
    fuzz(damaged(selectors.map(print), '!=<>(),/.-_a9'), (text) => {
      const selector = unlessRefused(LabelSelectorError, () => parseLabelSelector(text));
      if (!selector) return false;
      expect(parseLabelSelector(print(selector))).toEqual(selector);
      expect(matchesLabelSelector(selector, { app: '9'.repeat(63), in: '7' })).toBeTypeOf('boolean');
      return true;
    });
  });
});

describe('quantities', () => {
  const FACTORS = {
    n: 1e-9,
    u: 1e-6,
    m: 1e-3,
    '': 1,
    k: 1e3,
    M: 1e6,
    E: 1e18,
    Ki: 1024,
    Gi: 2 ** 30,
    e2: 100,
    'E-2': 0.01,
  };
  const parts = fc.tuple(fc.nat(99_999), fc.nat(999), oneOf(...Object.entries(FACTORS)));

  it('agree with floating point, but for rounding up and the cap', () => {
    fc.assert(
      fc.property(parts, ([whole, fraction, [suffix, factor]]) => {
        const near = Math.min(Number(`${whole}.${fraction}`) * factor * 1000, Number.MAX_SAFE_INTEGER);
        const millis = toMillis(`${whole}.${fraction}${suffix}`);
        expect(millis >= near * (1 - 1e-14) && millis < near * (1 + 1e-14) + 1).toBe(true);
      }),
      seeded,
    );
  });

  it('are refused in one line when damaged, or else are a safe integer', () => {
    const valid = parts.map(([whole, fraction, [suffix]]) => `${whole}.${fraction}${suffix}`);
    fuzz(damaged(valid, '+-.eEiKm09'), (text) => {
      const millis = unlessRefused(DecodeError, () => toMillis(text));
      expect(Number.isSafeInteger(millis ?? 0)).toBe(true);
      return millis !== undefined;
    });
  });
});

describe('IP addresses', () => {
  it("are those of Node's parser, leading zeros aside, and their canonical form is its own", () => {
    fuzz(damaged(fc.oneof(fc.ipV4(), fc.ipV6()), ':.0fF9g%[]/'), (text) => {
      const ip = parseIp(text);
      const unpadded = text.replace(/(?<=^|:)\d+(\.\d+){3}$/, (dotted) => dotted.split('.').map(Number).join('.'));
      // Node also takes a scope after a "%".
      expect(ip !== undefined).toBe(isIP(unpadded) !== 0 && !text.includes('%'));
      if (!ip) return false;
      expect([`IPv${isIP(ip.canonical)}`, parseIp(ip.canonical)]).toEqual([ip.family, ip]);
      const bytesOf = (address: string) =>
        new SocketAddress({ address: address.includes(':') ? address : `::ffff:${address}`, family: 'ipv6' }).address;
      expect(bytesOf(ip.canonical)).toBe(bytesOf(unpadded));
      return true;
    });
  });
});

describe('durations', () => {
  const UNITS = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
  const terms = fc.array(
    fc.tuple(
      fc.nat(4000).map((quarters) => quarters / 4),
      oneOf(...Object.entries(UNITS)),
    ),
    {
      minLength: 1,
      maxLength: 4,
    },
  );
  const print = (all: [number, [string, number]][]) => all.map(([count, [unit]]) => count + unit).join('');

  it('are the sum of their terms', () => {
    fc.assert(
      fc.property(terms, (all) => {
        expect(parseDuration(print(all))).toBeCloseTo(all.reduce((sum, [count, [, ms]]) => sum + count * ms, 0));
      }),
      seeded,
    );
  });

  it('are refused when damaged, or else are a finite number and hold nothing but terms', () => {
    fuzz(damaged(terms.map(print), '+-.esmhd09'), (text) => {
      const ms = parseDuration(text);
      if (ms === undefined) return false;
      expect([Number.isFinite(ms), text]).toEqual([true, expect.stringMatching(/^[+-]?(0|([\d.]+([nuµm]?s|m|h))+)$/)]);
      return true;
    });
  });

  it("end where Go's do, at 2^63 nanoseconds", () => {
    const texts = ['2562047h', '2562048h', '-2562048h', `${'9'.repeat(400)}s`];
    expect(texts.map(parseDuration)).toEqual([2_562_047 * 3_600_000, undefined, undefined, undefined]);
  });
});

// Backtracking, or any other quadratic step, would take these far past the test's time-out.
it.each(['9', '0.', 'a', 'a.', '1:', '1s', '(', ' ', '-'])(
  'a million times %j before a stray character is refused by all',
  (unit) => {
    const text = `${unit.repeat(1e6)}?`;
    expect([parseIp(text), parseDuration(text)]).toEqual([undefined, undefined]);
    expect(() => toMillis(text)).toThrow(DecodeError);
    expect(() => parseLabelSelector(text)).toThrow(LabelSelectorError);
  },
);
