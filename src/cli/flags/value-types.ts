import { isDnsLabel } from '../../base/label-selector.ts';
import { parseCidr } from '../../base/cidr.ts';
import { parseIp } from '../../base/ip.ts';
import { parseDuration } from '../../base/parse-duration.ts';
import type { ValueType } from './flag.ts';

/** Node's timers reach no further than 596 hours. */
const LONGEST_MS = 500 * 3_600_000;

export function text(placeholder: string): ValueType<string> {
  return { placeholder, expected: `a ${placeholder}`, parse: (value) => value || undefined };
}

export function oneOf<const T extends string>(choices: readonly T[]): ValueType<T> {
  return {
    placeholder: choices.join('|'),
    expected: `one of ${choices.join(', ')}`,
    parse: (value) => choices.find((choice) => choice === value),
  };
}

export function integer(min: number, max = Number.MAX_SAFE_INTEGER): ValueType<number> {
  return {
    placeholder: 'number',
    expected: `a whole number ${max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`}`,
    parse: (value) => (/^[+-]?\d+$/.test(value) && +value >= min && +value <= max ? +value : undefined),
  };
}

export const decimal: ValueType<number> = {
  placeholder: 'number',
  expected: 'a number',
  parse: (value) =>
    /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(value) && Number.isFinite(+value) ? +value : undefined,
};

/** In milliseconds. */
export const duration: ValueType<number> = {
  placeholder: 'duration',
  expected: 'a duration from 0 to 500h, such as 500ms or 1m30s',
  parse(value) {
    const ms = parseDuration(value);
    return ms !== undefined && ms >= 0 && ms <= LONGEST_MS ? ms : undefined;
  },
};

export const namespaceName: ValueType<string> = {
  placeholder: 'name',
  expected: 'the name of a namespace: at most 63 lower-case letters, digits and inner dashes',
  parse: (value) => (isDnsLabel(value) ? value : undefined),
};

export const allowedRange: ValueType<string> = {
  placeholder: 'range',
  expected: 'a range such as 192.0.2.0/24 or 2001:db8::/32, or one for a namespace, such as shop=192.0.2.0/24',
  parse(value) {
    const at = value.indexOf('=');
    return (at < 0 || isDnsLabel(value.slice(0, at))) && parseCidr(value.slice(at + 1)) ? value : undefined;
  },
};

export const ipAndPort: ValueType<string> = {
  placeholder: 'ip[:port]',
  expected: 'an IP address, with or without a port, such as 192.0.2.53 or [2001:db8::53]:5353',
  parse(value) {
    const { host, port } = listenAddress.parse(value) ?? { host: value, port: 53 };
    const ip = parseIp(host);
    return ip && port > 0 ? `${ip.family === 'IPv6' ? `[${ip.canonical}]` : ip.canonical}:${port}` : undefined;
  },
};

export interface ListenAddress {
  /** Empty for every interface. */
  readonly host: string;
  readonly port: number;
}

export const listenAddress: ValueType<ListenAddress> = {
  placeholder: 'host:port',
  expected: 'HOST:PORT, such as 127.0.0.1:8086, [::1]:8086, or :8086 for every interface',
  parse(value) {
    const [, bracketed, plain, port] = /^(?:\[([^\]]+)\]|([\w.-]*)):(\d{1,5})$/.exec(value) ?? [];
    return port !== undefined && +port <= 65535 ? { host: bracketed ?? plain ?? '', port: +port } : undefined;
  },
};
