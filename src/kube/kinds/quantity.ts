import { mistyped } from '../wire/json-fields.ts';

const QUANTITY = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|[eE]([+-]?\d+)|([numkMGTPE]))?$/;
const POWERS: Readonly<Record<string, number>> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** A Kubernetes quantity in thousandths, rounded away from zero and capped at 2^53 - 1. Empty is 0. */
export function toMillis(quantity: string): number {
  if (quantity === '') return 0;
  const [, sign, whole = '', fraction = '', binary, exponent, decimal = ''] = QUANTITY.exec(quantity) ?? [];
  const digits = whole + fraction;
  if (digits === '') throw mistyped('a quantity', 'a number such as 2 or 1500m', quantity);
  // Integers keep it exact: 4.03 * 1000 is above 4030 in floating point.
  const mantissa = BigInt(digits) * 1024n ** BigInt(binary ? 'KMGTPE'.indexOf(binary) + 1 : 0);
  const power = Number(exponent ?? POWERS[decimal] ?? 0) + 3 - fraction.length;
  // Past this, a greater exponent changes nothing but the cost.
  const scale = 10n ** BigInt(Math.min(Math.abs(power), digits.length + 20));
  const millis = Math.min(
    Number(power >= 0 ? mantissa * scale : (mantissa + scale - 1n) / scale),
    Number.MAX_SAFE_INTEGER,
  );
  return sign === '-' ? 0 - millis : millis;
}
