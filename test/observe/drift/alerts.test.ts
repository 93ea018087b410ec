import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { catalogTypes } from '../../../actors/catalog/index.ts';
import { DRIFT_KINDS } from '../../../src/endpoints/difference.ts';
import { runtimeMetrics } from '../../../src/observe/metrics/runtime-metrics.ts';
import { Metrics } from '../../cluster/harness/metrics.ts';
import { startWatched } from './rig.ts';

const RULES = fileURLToPath(new URL('../../../deploy/helm/kube-troupe/alerts.yaml', import.meta.url));
const CASES = fileURLToPath(new URL('alerts.promtool.yaml', import.meta.url));
const rules = parse(readFileSync(RULES, 'utf8')).groups.flatMap((group) => group.rules);

const queries: string[] = JSON.parse(
  readFileSync(RULES.replace('alerts.yaml', 'dashboard.json'), 'utf8'),
).panels.flatMap(({ targets }) => targets.map(({ expr }) => expr.replaceAll('$__range', '1h')));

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

test("Prometheus accepts the dashboard's queries", ({ skip }) => {
  skip(!promtool && process.env.CI !== 'true', 'promtool is not on PATH');
  const folder = mkdtempSync(join(tmpdir(), 'troupe-rules-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const groups = [{ name: 'dashboard', rules: queries.map((expr, at) => ({ record: `query${at}`, expr })) }];
  writeFileSync(join(folder, 'rules.json'), JSON.stringify({ groups }));
  const { stdout, stderr } = spawnSync(promtool ?? 'promtool', ['check', 'rules', join(folder, 'rules.json')], {
    encoding: 'utf8',
  });
  expect(stdout + stderr).toContain(`SUCCESS: ${queries.length} rules found`);
});

test('the rules and the dashboard name only metrics and kinds of drift that exist', async () => {
  const { runtime } = await startWatched();
  const declared = catalogTypes().flatMap(({ metrics = [] }) => metrics);
  const served = [...runtimeMetrics(runtime).registry.getMetricsAsArray(), ...declared].map(({ name }) => name);
  const text = [...rules.map(({ expr }) => expr), ...queries].join('\n');
  const found = (pattern) => [...text.matchAll(pattern)].flatMap((match) => match[1].split('|'));
  for (const [named, known] of [
    [found(/((?:troupe|leader)_\w+?)(?:_bucket|_sum|_count)?\b/g), served],
    [found(/kind[=!]~"(.*?)"/g), DRIFT_KINDS],
  ] as any) {
    expect(named).not.toEqual([]);
    expect(named.filter((name) => !known.includes(name))).toEqual([]);
  }
});

test('every counter whose rise a rule reads is served at 0 from the start', async () => {
  const { runtime } = await startWatched();
  const { samples } = new Metrics(await runtimeMetrics(runtime).registry.metrics());
  const counters = rules.flatMap(({ expr }) => /(?:rate|increase)\((\w+)/.exec(expr)?.[1] ?? []);
  const values = (counter) => new Set(samples.filter(({ name }) => name === counter).map(({ value }) => value));
  expect(counters).toContain('troupe_rival_writes_total');
  for (const counter of counters) expect([counter, ...values(counter)]).toEqual([counter, 0]);
});
