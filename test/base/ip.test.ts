import { expect, test } from 'vitest';
import { parseIp } from '../../src/base/ip.ts';

test.each([
  ['10.0.0.7', '10.0.0.7', 'IPv4'],
  ['010.0.0.08', '10.0.0.8', 'IPv4'],
  ['::ffff:10.0.0.8', '10.0.0.8', 'IPv4'],
  ['::FFFF:010.0.0.8', '10.0.0.8', 'IPv4'],
  ['::ffff:a00:8', '10.0.0.8', 'IPv4'],
  ['FD00:0::1', 'fd00::1', 'IPv6'],
  ['fd00:0:0:1:0:0:0:01', 'fd00:0:0:1::1', 'IPv6'],
  ['fd00:0:1:1:1:1:1:1', 'fd00:0:1:1:1:1:1:1', 'IPv6'],
  ['64:ff9b::192.0.2.1', '64:ff9b::c000:201', 'IPv6'],
  ['fe8::1', 'fe8::1', 'IPv6'],
  ['224.0.1.1', '224.0.1.1', 'IPv4'],
])('%s is published as %s', (text, canonical, family) => {
  expect(parseIp(text)).toEqual({ canonical, family, routable: true });
});

test.each(['0.0.0.0', '127.3.0.1', '169.254.1.1', '224.0.0.9', '::', '::1', 'fe80::1', 'febf::1', 'ff02::1'])(
  '%s is an address that the API server refuses',
  (text) => {
    expect(parseIp(text)?.routable).toBe(false);
  },
);

test.each(['', 'web', '10.0.0', '10.0.0.256', '10.0.0.1 ', '0x1.0.0.1', 'fe80::1%eth0', ':::', '::1]/[', '1::2::3'])(
  '"%s" is no address',
  (text) => {
    expect(parseIp(text)).toBeUndefined();
  },
);
