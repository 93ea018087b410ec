import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { DRIFT_KINDS } from '../../src/drift/difference.ts';
import { runtimeMetrics } from '../../src/metrics/runtime-metrics.ts';
import { startWatched } from './rig.ts';

const RULES = fileURLToPath(new URL('../../deploy/helm/kube-troupe/alerts.yaml', import.meta.url));
const CASES = fileURLToPath(new URL('alerts.promtool.yaml', import.meta.url));
const rules = parse(readFileSync(RULES, 'utf8')).groups.flatMap((group) => group.rules);

/** On PATH, or where .ci/run unpacks it. */
const promtool = ['promtool', join(homedir(), '.cache/kube-troupe/prometheus/usr/bin/promtool')].find(
  (file) => spawnSync(file, ['--version']).status === 0,
);

test('each alert fires when it should, and not otherwise', ({ skip }) => {
  skip(!promtool && process.env.CI !== 'true', 'promtool is not on PATH');
  const { status, stdout, stderr, error } = spawnSync(promtool ?? 'promtool', ['test', 'rules', CASES], {
    encoding: 'utf8',
  });
  expect(status === 0 ? 'passed' : (error?.message ?? stdout + stderr)).toBe('passed');
  const cases = parse(readFileSync(CASES, 'utf8')).tests.flatMap((group) => group.alert_rule_test);
  const fired = cases.filter(({ exp_alerts }) => exp_alerts).map(({ alertname }) => alertname);
  expect(new Set(fired)).toEqual(new Set(rules.map(({ alert }) => alert)));
});

test('the rules name only metrics, kinds of drift and states that exist', async () => {
  const { runtime } = await startWatched();
  const served = runtimeMetrics(runtime)
    .registry.getMetricsAsArray()
    .map(({ name }) => name);
  const text = rules.map(({ expr }) => expr).join('\n');
  const found = (pattern) => [...text.matchAll(pattern)].flatMap((match) => match[1].split('|'));
  const states = Object.keys(runtime.pools.get('endpoints')!.type.machine.states);
  for (const [named, known] of [
    [found(/((?:troupe|leader)_\w+?)(?:_bucket)?\b/g), served],
    [found(/kind[=!]~"(.*?)"/g), DRIFT_KINDS],
    [found(/state="(.*?)"/g), states],
  ] as any) {
    expect(named).not.toEqual([]);
    expect(named.filter((name) => !known.includes(name))).toEqual([]);
  }
});
