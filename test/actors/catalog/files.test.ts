import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { troupe } from '../../explain/troupe.ts';
import { scratch } from '../../explain/files/scratch.ts';

const MANUAL = readFileSync(new URL('../../../docs/catalog.md', import.meta.url), 'utf8');
const EXAMPLE = /```yaml\n(.*?)```/s.exec(MANUAL)[1];
const on = (text, ...args) => troupe(...args, '-o', 'json', '-f', join(scratch({ 'db.yaml': text }), 'db.yaml'));

test("the manual's example is planned from a file, and so is a dump of that plan", async () => {
  const { create, update } = JSON.parse((await on(EXAMPLE, 'plan')).stdout);
  expect(create.map(({ kind }) => kind)).toEqual(['Service', 'EndpointSlice', 'ServiceEndpoints']);
  const dump = [...update, create.at(-1)];
  expect(await on(JSON.stringify(dump), 'plan')).toMatchObject({ code: 0 });
});

test('a boolean is read as kubectl reads it', async () => {
  const reasonWith = async (word) => {
    const text = EXAMPLE.replace('  addresses:', `  maintenance: ${word}\n  addresses:`);
    return JSON.parse((await on(text, 'explain', 'default/db')).stdout).pods[0].reason;
  };
  expect([await reasonWith('yes'), await reasonWith('no')]).toEqual(['Maintenance', 'Critical']);
});

test.each([
  ['[db-]', 'db-', 5, 'spec.workloads.prefixes must be a list'],
  ['prefixes:', 'prefix:', 5, 'spec.workloads.prefix must be one of the fields names, prefixes, selector'],
  ['targetPort: sql', 'targetPort: 5432', 6, 'spec.ports[0].targetPort must be a string'],
  ['targetPort: sql', 'targetPort: SQL', 6, 'spec.ports[0].targetPort must be of the form'],
  ['virtualPort: 5432', 'virtualPort: 70000', 6, 'spec.ports[0].virtualPort must be at most 65535'],
  ['protocol: TCP', 'protocol: tcp', 6, 'spec.ports[0].protocol must be one of TCP, HTTP, HTTP2, GRPC'],
  ['[{host: 192.0.2.10}]', '[192.0.2.10]', 12, 'spec.addresses[0] must be an object'],
  ['[{host: 192.0.2.10}]', '[]', 12, 'spec.addresses must be at least 1 long'],
  ['{host: 192.0.2.10}', '{host: }', 12, 'spec.addresses[0].host must be given'],
  ['{port: 5432}', '{port: "5432"}', 13, 'spec.ports.sql.port must be a whole number'],
  ['status: Critical', 'status: passing', 18, 'spec.status must be one of Passing'],
])('a file with %s as %s is refused at line %i', async (right, wrong, line, message) => {
  for (const command of [['plan'], ['explain', 'default/db']]) {
    const { code, stderr } = await on(EXAMPLE.replace(right, wrong), ...command);
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(stderr).toContain(`db.yaml:${line}`);
  }
});
