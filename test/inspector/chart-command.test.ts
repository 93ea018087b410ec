import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Troupe } from '../cluster/harness/troupe.ts';

async function chart(...args: string[]) {
  const troupe = new Troupe(['chart', ...args], { KUBECONFIG: 'absent' });
  return { code: await troupe.exited, stdout: troupe.stdout, stderr: troupe.stderr };
}

const diagrams = readdirSync('docs').flatMap((file) => /^chart-(.+)\.svg$/.exec(file)?.[1] ?? []);

test.each([...new Set(['root', 'endpointslice', ...diagrams])])('docs/chart-%s.svg is current', async (type) => {
  const { code, stdout } = await chart(type, '--format', 'svg');
  expect(code).toBe(0);
  expect(readFileSync(`docs/chart-${type}.svg`, 'utf8') === stdout, 'run "npm run diagrams"').toBe(true);
});

test("a user's type is drawn from its own machine beside sync, as Mermaid by default", async () => {
  const { stdout } = await chart('leader', '--actor=actors/examples/leader.ts');
  expect(stdout).toMatch(/^stateDiagram-v2\n.*state "vacant" as s5\n.*--\n *state "sync .*s4 --> s5 : after grace\n/s);
});

test("a Service's chart says what happens to the Service", async () => {
  const states = [...(await chart('endpointslice')).stdout.matchAll(/state "(\w+)/g)].map(([, name]) => name);
  expect(states.join(' ')).toMatch(
    /traffic empty serving degraded down source selecting frozen handingOver .*sync idle/,
  );
});

test("the JSON is the machine's definition", async () => {
  const definition = JSON.parse((await chart('mirroring', '--format=json')).stdout);
  expect(definition).toMatchObject({
    id: 'mirroring',
    type: 'parallel',
    states: {
      traffic: { states: { serving: { on: { noneReady: 'down' } } } },
      sync: { initial: 'idle', states: { batching: { after: { batchPeriod: 'queued' } } } },
    },
  });
});

test.each([
  [['nothing'], 'there is no actor type "nothing": choose from root, informer, pool, endpointslice'],
  [['root', '--format=png'], 'give one of mermaid, svg, json'],
  [[], "missing required argument 'type'"],
])('%j is refused with the cause', async (args, cause) => {
  expect(await chart(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
});
