import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { scratch } from './files/scratch.ts';
import { troupe, troupeOn } from './troupe.ts';
import { deployment, ingress, policy, route, svc } from './wiring.ts';

const yaml = (...objects: object[]) =>
  objects.map((each) => stringify(each, { aliasDuplicateObjects: false })).join('---\n');
const sound = [svc('web'), deployment('web')];
const warned = [svc('cart', { ports: [{ port: 80 }] }), deployment('cart')];
const broken = [...warned, ...sound, ingress('web', { number: 1 })];

describe('troupe check', () => {
  it('prints one line when all is well', async () => {
    expect(await troupeOn(sound, 'check')).toEqual({
      code: 0,
      stdout: 'Checked 1 Service: no problems.\n',
      stderr: '',
    });
  });

  it('prints the worst first, each with its object, place, cause and cure', async () => {
    const folder = scratch({
      'a.yaml': `# The cart.\n${yaml(...warned)}`,
      'b.yaml': yaml(...sound),
      'c.json': `[\n${JSON.stringify(broken.at(-1))}]`,
    });
    expect((await troupe('check', '-f', folder)).stdout.replaceAll(`${folder}/`, '')).toBe(
      `error  BackendPortNotFound  Ingress default/front  c.json:2
  It routes to port 1 of the Service web, which has only http (80).
  Give one of the Service's ports.

warning  TargetPortUndeclared  Service default/cart  a.yaml:2
  It sends port 80 to 80 (TCP), but Deployment/cart declares only http (8080/TCP).
  Set targetPort to the port that the container listens on, or declare that port.

Checked 2 Services: 1 error and 1 warning.
`,
    );
  });

  it.each([
    [broken, [], 1],
    [broken, ['--fail-on=never'], 0],
    [warned, [], 0],
    [warned, ['--fail-on=warning'], 1],
    [[svc('web')], ['--fail-on=warning'], 0],
    [[svc('web')], ['--fail-on=info'], 1],
    [sound, ['--fail-on=all'], 2],
    [[svc('web', { ports: 1 })], [], 2],
  ])('exits by the worst severity (%#)', async (objects, args, code) => {
    expect((await troupeOn(objects, 'check', ...args)).code).toBe(code);
  });

  it('gives each Service a status, and explain the same findings', async () => {
    const file = join(scratch({ 'a.yaml': yaml(...broken) }), 'a.yaml');
    const json = async (...args: string[]) => JSON.parse((await troupe(...args, '-f', file, '-o=json')).stdout);
    const { services, findings } = await json('check');
    expect(services).toMatchObject([
      { namespace: 'default', name: 'cart', status: 'warning' },
      { name: 'web', status: 'error' },
    ]);
    expect([...(await json('explain', 'web')).findings, ...(await json('explain', 'cart')).findings]).toEqual(findings);
  });

  it('keeps to the namespace that it is given', async () => {
    const objects = [...sound, svc('db', { type: 'ExternalName', externalName: '192.0.2.1' }, { namespace: 'other' })];
    expect((await troupeOn(objects, 'check', '-n', 'shop')).stdout).toBe(
      'Checked 1 Service in namespace shop: no problems.\n',
    );
    expect((await troupeOn(objects, 'check', '-n', 'shop', '-A')).code).toBe(1);
  });

  it("explains a route of another namespace's", async () => {
    const objects = [svc('web', {}, { namespace: 'shop' }), route({ name: 'web', namespace: 'shop', port: 1 })];
    expect((await troupeOn(objects, 'explain', 'shop/web')).stdout).toContain('BackendPortNotFound');
  });

  describe('on several environments', () => {
    const app = (env: string, port = 8080) =>
      deployment('web', { labels: { app: env }, container: { ports: [{ name: 'http', containerPort: port }] } });
    const service = (env: string) => svc('web', { selector: { app: env } });
    const check = async (files: Record<string, string>, ...args: string[]) => {
      const repo = scratch(files);
      const { stdout, ...rest } = await troupe('check', '-f', repo, ...args);
      return { ...rest, stdout: stdout.replaceAll(`${repo}/`, '') };
    };

    it('checks each with the files that they share, and reports those once', async () => {
      const files = {
        'common/all.yaml': yaml(...warned, svc('web')),
        'envs/dev/web/app.yaml': yaml(app('web', 1)),
        'envs/prod/web/app.yaml': yaml(app('web')),
        'envs/prod/policy.yaml': yaml(policy('web', [{ port: 80 }])),
      };
      const { code, stdout } = await check(files, '-o=json');
      expect(code).toBe(1);
      const { services, findings } = JSON.parse(stdout);
      expect(services).toMatchObject([{ name: 'cart' }, { name: 'web', status: 'error', file: 'common/all.yaml' }]);
      expect(findings.map(({ reason, environments }: any) => [reason, environments])).toEqual([
        ['NetworkPolicyBlocks', ['prod']],
        ['TargetPortUndeclared', undefined],
        ['TargetPortUndeclared', ['dev']],
        ['SeveralEnvironments', undefined],
      ]);
      expect((await check(files)).stdout).toMatch(/^error {2}NetworkPolicyBlocks .*all.yaml:\d+ {2}\(prod\)\n/);
      const [run] = JSON.parse((await check(files, '-o=sarif')).stdout).runs;
      expect(run.results.map(({ locations }: any) => locations.length)).toEqual([1, 1, 1]);
      expect(run.invocations[0].toolExecutionNotifications).toHaveLength(1);
    });

    it.each([
      (part: string, env: string) => `${env}/${part}.yaml`,
      (part: string, env: string) => `${part}/${env}/a.yaml`,
      (part: string, env: string) => `${part}-${env}.yaml`,
    ])('pairs the files of one environment (%#)', async (path) => {
      const { stdout } = await check(
        Object.fromEntries(
          ['dev', 'prod', 'test'].flatMap((env) => [
            [path('svc', env), yaml(service(env))],
            [path('app', env), yaml(app(env, env === 'prod' ? 1 : 8080))],
          ]),
        ),
      );
      expect(stdout).toContain(`TargetPortUndeclared  Service default/web  ${path('svc', 'prod')}:1\n`);
      expect(stdout).toMatch(/apart: dev, prod, test\.\n\nChecked 3 Services: 1 warning\.\n$/);
    });

    it('refuses two objects of one name in one file', async () => {
      const files = { 'a.yaml': yaml(service('a')), 'b.yaml': yaml(service('a'), service('b')) };
      expect(await check(files)).toMatchObject({ code: 2, stderr: expect.stringContaining('b.yaml:1, and the two') });
    });
  });

  it('writes SARIF', async () => {
    const file = join(scratch({ 'a b.yaml': `\n${yaml(...warned)}` }), 'a b.yaml');
    const physicalLocation = {
      artifactLocation: { uri: expect.stringMatching(/\/a%20b.yaml$/) },
      region: { startLine: 2 },
    };
    expect(JSON.parse((await troupe('check', '-f', file, '-o=sarif')).stdout)).toMatchObject({
      version: '2.1.0',
      runs: [
        {
          tool: { driver: { name: 'kube-troupe', rules: [{ id: 'TargetPortUndeclared' }] } },
          results: [{ ruleId: 'TargetPortUndeclared', level: 'warning', locations: [{ physicalLocation }] }],
        },
      ],
    });
  });

  it('warns of a repeated key at its line', async () => {
    const folder = scratch({ 'a.yaml': yaml(...sound).replace('    app: web', '    app: old\n    app: web') });
    expect((await troupe('check', '-f', folder)).stdout).toMatch(
      /^warning {2}DuplicateKey .*a.yaml:8\n.* app .*\n.*\n\nChecked/,
    );
  });

  it('gives the command that renders a chart or a kustomize folder', async () => {
    const repo = scratch({
      'plain/a.yaml': yaml(...sound),
      'raw/chart/Chart.yaml': 'name: a',
      'raw/chart/templates/a.yaml': 'apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ .Release.Name }}',
      'raw/prod/kustomization.yaml': 'resources: [../../plain]',
      'raw/prod/patch.yaml': yaml(svc('web', { selector: null })),
    });
    const [helm, kustomize] = [`helm template ${repo}/raw/chart`, `kubectl kustomize ${repo}/raw/prod`];
    expect(await troupe('check', '-f', repo)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(`${helm}[^]*${kustomize}`),
    });
    for (const [path, command] of Object.entries({
      'raw/chart': helm,
      'raw/prod': kustomize,
      'raw/prod/kustomization.yaml': kustomize,
      raw: helm,
    })) {
      expect(await troupe('check', '-f', join(repo, path))).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(command),
      });
    }
  });

  it('says once that 5,000 ports are wrong', async () => {
    const ports = Array.from({ length: 5000 }, (_, n) => ({ name: `p${n}`, port: n + 1, targetPort: `p${n}` }));
    const { stdout } = await troupeOn([svc('web', { ports }), deployment('web')], 'check');
    expect(stdout).toMatch(/ and 4995 more, but [^]*: 1 error\.\n$/);
  });
});
