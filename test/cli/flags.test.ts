import { Command } from 'commander';
import { describe, expect, it } from 'vitest';
import { BUILT_IN_GROUPS } from '../../src/cli/built-in-types.ts';
import { addTypeFlags, chooseTypes } from '../../src/cli/choose-types.ts';
import { addFlags, bindBooleans, booleanFlag, flag, listFlag, readFlags } from '../../src/cli/flags/flag.ts';
import {
  allowedRange,
  duration,
  integer,
  ipAndPort,
  listenAddress,
  namespaceName,
} from '../../src/cli/flags/value-types.ts';

function parse(args, define) {
  const command = new Command().exitOverride().argument('[word]');
  define(command);
  return command.parse(bindBooleans(args, command), { from: 'user' });
}

describe('flags', () => {
  const flags = {
    on: booleanFlag('--on', '', true),
    off: booleanFlag('--off', ''),
    count: flag('--count', integer(0, 9), '', '5'),
    server: flag('--server', ipAndPort, ''),
    range: flag('--range', allowedRange, ''),
    names: listFlag('--name', namespaceName, '', ','),
  };
  const read = (...args) => {
    const command = parse(args, (each) => addFlags(each, flags));
    return { ...readFlags(command, flags), word: command.args[0] };
  };

  it.each([
    [[], { on: true, off: false, count: 5, names: [] }],
    [['--on=false', '--off'], { on: false, off: true }],
    [['--on', 'false', '--off=1'], { on: false, off: true, word: undefined }],
    [['--off', 'shop/web'], { off: true, word: 'shop/web' }],
    [['--count=3', '--count', '0'], { count: 0 }],
    [['--server', '192.0.2.1', '--range', 'a=192.0.2.0/24'], { server: '192.0.2.1:53', range: 'a=192.0.2.0/24' }],
    [['--name=a, b', '--name', 'c'], { names: ['a', 'b', 'c'] }],
  ])('reads %j', (args, values) => expect(read(...args)).toMatchObject(values));

  it.each([
    '--on=maybe',
    '--on=',
    '--count=10',
    '--count=1.5',
    '--count=',
    '--count=0x2',
    '--name=A',
    '--name=a,',
    '--range=A=::/0',
    '--range=a=',
  ])('refuses %s, and says what to give', (arg) =>
    expect(() => read(arg)).toThrow(new RegExp(`^${arg.split('=')[0]} cannot be ".*": give `)),
  );

  it("reads durations in Go's form", () => {
    const good = {
      0: 0,
      '500ms': 500,
      '1m30s': 90_000,
      '1.5h': 5_400_000,
      '.5s': 500,
      '+2s': 2000,
      '1000µs': 1,
      '-0s': 0,
    };
    for (const [text, ms] of Object.entries(good)) expect([text, duration.parse(text)]).toEqual([text, ms]);
    const bad = ['', '5', 's', '1d', '1 s', '1s ', '-1s', '1m30', '1e3s', '501h', '1S', '.s'];
    expect(bad.filter((text) => duration.parse(text) !== undefined)).toEqual([]);
  });

  it('reads listen addresses as Go does', () => {
    expect(['[::1]:80', ':0', 'localhost:65535'].map((text) => listenAddress.parse(text))).toEqual([
      { host: '::1', port: 80 },
      { host: '', port: 0 },
      { host: 'localhost', port: 65535 },
    ]);
    expect(['8086', '::1:80', 'a:65536', 'a:', 'http://a:1'].filter((text) => listenAddress.parse(text))).toEqual([]);
  });
});

describe('the built-in types', () => {
  const choose = async (...args) => chooseTypes(parse(args, addTypeFlags));
  const groups = async (...args) => [...new Set((await choose(...args)).map(({ group }) => group))];
  const all = BUILT_IN_GROUPS.map(({ name }) => name);

  it('are all on by default, each under the name of its row', async () => {
    expect(await groups()).toEqual(all);
  });

  it("are chosen as kube-controller-manager's are", async () => {
    expect(await groups('--controllers=mirroring,endpointslice-controller')).toEqual(['endpointslice', 'mirroring']);
    const others = all.filter((name) => name !== 'endpoints');
    expect(await groups('--controllers=*,-endpoints')).toEqual(others);
    expect(await groups('--controllers', '-endpoints')).toEqual(others);
    await expect(choose('--controllers=constructor')).rejects.toThrow('choose from endpointslice, ');
    await expect(choose('--controllers=endpoints,-endpoints')).rejects.toThrow('leaves no actor type');
  });

  it('take their stock flags', async () => {
    const only = '--controllers=endpointslice';
    expect(await choose(only)).toMatchObject([{ concurrency: 20, batch: { ms: 0 } }]);
    expect(
      await choose(only, '--concurrent-service-endpoint-syncs=50', '--endpointslice-updates-batch-period=1s'),
    ).toMatchObject([{ concurrency: 50, batch: { ms: 1000 } }]);
  });

  it.each([
    ['--max-endpoints-per-slice', 1000],
    ['--concurrent-service-endpoint-syncs', 50],
    ['--mirroring-max-endpoints-per-subset', 1000],
    ['--mirroring-concurrent-service-endpoint-syncs', 50],
  ])('keep the stock bounds of %s', async (name, max) => {
    for (const value of [1, max]) await choose(`${name}=${value}`);
    for (const value of [0, max + 1]) await expect(choose(`${name}=${value}`)).rejects.toThrow(`from 1 to ${max}`);
  });
});
