import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { PieceParser } from '../../../src/explain/files/piece-parser.ts';
import { ObjectReader } from '../../../src/explain/files/read-objects.ts';
import { splitDocuments } from '../../../src/explain/files/split-documents.ts';
import { TextWindow } from '../../../src/explain/files/text-window.ts';
import { podKind } from '../../../src/kube/kinds/pod.ts';
import { serviceKind } from '../../../src/kube/kinds/service.ts';
import { load, loadPaths } from './load.ts';
import { scratch } from './scratch.ts';

const service = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'web', namespace: 'shop', annotations: { note: 'café "a", [b]: {c} # \\' } },
  spec: {
    selector: { app: 'web' },
    clusterIP: '10.96.0.1',
    ipFamilies: ['IPv4'],
    ports: [{ port: 80, targetPort: 'http' }],
  },
};
const pod = (n: number) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: `web-${n}`, namespace: 'shop', labels: { app: 'web' } },
  spec: { containers: [{ name: 'c', ports: [{ name: 'http', containerPort: 8080 }] }] },
  status: { podIP: `10.0.0.${n}`, conditions: [{ type: 'Ready', status: 'True' }] },
});
const all = [service, pod(1), pod(2)];
const expected = {
  services: [serviceKind.fromJson(service)],
  pods: [pod(1), pod(2)].map((each) => podKind.fromJson(each)),
  nodes: [],
};

const yaml = (value: unknown, options = {}) => stringify(value, { indentSeq: false, ...options });
const json = (value: unknown) => `${JSON.stringify(value, null, 4)}\n`;
const list = { apiVersion: 'v1', items: all, kind: 'List', metadata: { resourceVersion: '' } };
const bare = (objects: any[]) => objects.map((each) => ({ ...each, apiVersion: undefined, kind: undefined }));
const kindLast = [
  { apiVersion: 'v1', items: bare([service]), kind: 'ServiceList' },
  { apiVersion: 'v1', items: bare([pod(1), pod(2)]), kind: 'PodList' },
];
const kindFirst = kindLast.map(({ kind, ...rest }) => ({ kind, ...rest }));
const documents = all.map((each) => yaml(each)).join('---\n');
const logs = '==== START logs for container c of pod a/b ====\n{"x: [\n---\nno end==== END logs for container c ====\n';
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

const FORMS: Record<string, string | Uint8Array> = {
  'YAML documents': documents,
  'a YAML List': yaml(list),
  'a YAML List with indented items': yaml(list, { indentSeq: true }),
  'a YAML List with comments between items': yaml(list).replaceAll('\n- ', '\n\n# next\n- '),
  'a bare YAML sequence': yaml(all),
  'a JSON List': json(list),
  'a JSON List on one line': JSON.stringify(list),
  'a bare JSON array': json(all),
  'JSON Lines': all.map((each) => JSON.stringify(each)).join('\n'),
  'JSON and YAML mixed': `${json(service)}---\n${yaml(pod(1))}...\n--- ${json(pod(2))}`,
  'flow-style YAML with trailing commas': `---\n${json(list)
    .replace(/"(\w+)":/g, '$1:')
    .replace(/"\n/g, '", # it\'s ]\n')}`,
  'a List in a List': yaml({ kind: 'List', items: kindLast }),
  'typed JSON lists': kindFirst.map(json).join(''),
  'typed JSON lists with the kind last': kindLast.map(json).join(''),
  'typed YAML lists with the kind last': kindLast.map((each) => yaml(each)).join('---\n'),
  'a JSON cluster-info dump with logs': kindFirst.map(json).join(logs) + logs,
  'a YAML cluster-info dump with logs': kindLast.map((each) => yaml(each)).join(`${logs}---\n`),
  'Helm output': `---\n# Source: a.yaml\n---\n\n---\n# Source: b.yaml\n${documents}---\n`,
  'a Helm dry run': `NAME: web\nSTATUS: pending-install\nHOOKS:\nMANIFEST:\n---\n${documents}\nNOTES:\n1. Run: a: [b\n`,
  'a terminal session': all.map((each) => `[me@host ~]$ kubectl get it -o yaml\n${yaml(each)}`).join('') + '$ exit\n',
  'a terminal session with JSON': `PS C:\\> kubectl get all -o json\n${json(list)}me@host:~$ `,
  'a List in a terminal session': `$ kubectl get all -o yaml\nWarning: v1 Endpoints is deprecated\n${yaml(list)}$ \n`,
  "a registry's notices": `Pulled: example.test/a:1_2\nDigest: sha256:00\nIt has an underscore.\n\nnote: a: b\n---\n${documents}`,
  'a Helm upgrade with its values': `Release "web" has been upgraded. Happy Helming!\nNAME: web\nCOMPUTED VALUES:\nimage: {}\nkind: Service\n\nHOOKS:\nMANIFEST:\n---\n${documents}\nNOTES:\n  a: [b\nkind: Service\nspec: 1\n`,
  'unrelated kinds, faulty ones too': `kind: ConfigMap\ndata: {a: 1, a: 2}\n---\napiVersion: serving.knative.dev/v1\nkind: Service\nspec: 3\n---\nkind: Basket\nitems:\n- 1\n---\n${documents}`,
  'a key repeated with the same value': documents.replaceAll('    app: web\n', '    app: web\n    app: web\n'),
  'a key repeated with another value': documents.replaceAll('    app: web\n', '    app: old\n    app: web\n'),
  'numbers of YAML 1.1': documents.replaceAll('8080', '8_080').replace('port: 80', 'port: 0120'),
  'the same object twice': `${documents}---\n${documents}`,
  'unquoted condition statuses': documents.replaceAll('"True"', 'True'),
  'indentation by no-break spaces': documents.replace(/^ +/gm, (lead) => '\u00a0'.repeat(lead.length)),
  'a no-break space after a key': documents.replaceAll('name: ', 'name:\u00a0'),
  CRLF: yaml(list).replaceAll('\n', '\r\n'),
  'a BOM before each document': `\ufeff${documents.replaceAll('---', '\ufeff---')}`,
  'UTF-16 from PowerShell': utf16(`\ufeff${json(list).replaceAll('\n', '\r\n')}`),
  'big-endian UTF-16': utf16(`\ufeff${documents}`).swap16(),
};

describe('input files', () => {
  it.each(Object.keys(FORMS))('read alike as %s', (form) => {
    expect(load(FORMS[form])).toEqual(expected);
  });

  it.each(Object.keys(FORMS).filter((form) => typeof FORMS[form] === 'string'))(
    'split alike wherever a chunk ends: %s',
    (form) => {
      const split = (chunks: string[]) => [...splitDocuments(new TextWindow('f', chunks.values()))];
      const text = FORMS[form] as string;
      expect(split(text.split(''))).toEqual(split([text]));
    },
  );

  it('yield the items that were written, whatever text they hold', () => {
    const tricky = fc.constantFrom(
      'items',
      '- a\n- b',
      '---\n',
      '"',
      "'",
      '\\',
      ']',
      ' #',
      'a: b',
      'NOTES:\n',
      '1',
      '',
    );
    const value = fc.oneof(tricky, fc.array(tricky), fc.dictionary(tricky, fc.array(tricky)));
    const item = fc.record({ kind: fc.constant('Thing'), a: value, b: value }, { noNullPrototype: true });
    fc.assert(
      fc.property(fc.array(item), fc.constantFrom(yaml, json, JSON.stringify), (items, write) => {
        const window = new TextWindow('f', [write({ items, kind: 'List' })].values());
        expect([...new ObjectReader().read(splitDocuments(window))].map(({ fields }) => fields)).toEqual(items);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  it('are never parsed a whole list at a time', () => {
    for (const text of [yaml(list), JSON.stringify(list), FORMS['flow-style YAML with trailing commas'] as string]) {
      const pieces = [...splitDocuments(new TextWindow('f', [text].values()))].filter(({ role }) => role === 'items');
      expect(pieces.map((piece) => new PieceParser().parse(piece))).toEqual(all.map((each) => [each]));
    }
  });

  it('keep anchors from item to item, and let own keys win over merged ones', () => {
    const { pods } = load(`kind: List
items:
- &first
  kind: Pod
  metadata: {name: a, labels: &labels {app: web, tier: front}}
  status: {podIP: 10.0.0.1}
- metadata:
    name: b
    labels: {tier: back, <<: [*labels, {app: other, extra: x}]}
  <<: *first
`);
    expect(pods[1]).toMatchObject({
      metadata: { name: 'b', labels: { app: 'web', tier: 'back', extra: 'x' } },
      ips: ['10.0.0.1'],
    });
  });

  it("get the API server's defaults", () => {
    const text = 'kind: Service\nmetadata: {name: a}\nspec: {ports: [{port: 80}], publishNotReadyAddresses: yes}';
    expect(load(text).services).toMatchObject([
      {
        metadata: { namespace: 'default' },
        spec: { ipFamilies: ['IPv4'], ports: [{ protocol: 'TCP', targetPort: 80 }], publishNotReadyAddresses: true },
      },
    ]);
    expect(load(text, { namespace: 'shop' }).services[0].metadata.namespace).toBe('shop');
    expect(load('kind: Node\nmetadata: {name: n1}\nstatus: {capacity: {cpu: 2}}').nodes[0].cpuMillis).toBe(2000);
  });

  it.each(['2024-01-02 04:04:05+01:00', '2024-01-02T04:04:05+0100'])('may write a time as %s', (time) => {
    const text = `kind: Pod\nmetadata: {name: a}\nstatus: {conditions: [{type: Ready, lastTransitionTime: ${time}}]}`;
    expect(load(text).pods[0].readyChangedAt).toBe(Date.UTC(2024, 0, 2, 3, 4, 5) / 1000);
  });

  it('count the later of two versions of an object', () => {
    const version = (resourceVersion: string) => ({ ...pod(1), metadata: { name: 'a', uid: 'u', resourceVersion } });
    expect(load(json([version('9'), version('10'), version('8')])).pods[0].metadata.resourceVersion).toBe('10');
  });

  it('are found in folders at any depth, once each, among other files', () => {
    const folder = scratch({
      'shop/services.json': json(kindFirst[0]),
      'shop/pods.YML': yaml(kindLast[1]),
      'shop/web-1/logs.txt': '{{{',
      'values.yaml': 'kind: Service\nreplicas: 2',
      'tsconfig.json': '{\n  // Strict.\n  "compilerOptions": {},\n}',
      'grafana.yaml': 'apiVersion: 1\ndatasources:\n- url: {{ .url }}',
      'config/database.yml':
        'default: &default\n  pool: <%= ENV.fetch("POOL") { 5 } %>\n<% if x %>\ntest:\n  <<: *other',
      'alerts.yaml': 'kind: [a]\nname: x',
      'node_modules/a/service.yaml': 'apiVersion: v1\nkind: Service\nspec: 1',
      '.git/x.yaml': '{{{',
    });
    symlinkSync(folder, join(folder, 'shop/loop'));
    symlinkSync(join(folder, 'gone'), join(folder, 'dangling.yaml'));
    expect(loadPaths([folder])).toEqual(expected);
    expect(() => loadPaths([folder, join(folder, 'grafana.yaml')])).toThrow('grafana.yaml:');
    expect(loadPaths([folder, join(folder, 'shop')])).toEqual(expected);
  });

  it('are refused in a folder if they are broken and plainly manifests', () => {
    for (const text of ['apiVersion: v1\nkind: Service\nmetadata: [', '{"apiVersion": "v1", "kind": "Service",']) {
      expect(() => loadPaths([scratch({ 'good.yaml': documents, 'bad.yaml': text })])).toThrow(/bad.yaml:\d: syntax/);
    }
  });

  it('keep as text what kubectl does', () => {
    const text =
      'kind: Pod\nmetadata:\n  name: a\n  annotations:\n    day: 2024-01-02\n  labels:\n    day: 2024-01-02\n    at: 1:30';
    expect(load(text).pods[0].metadata.labels).toEqual({ day: '2024-01-02', at: '1:30' });
  });

  it('may be longer than a chunk, and report progress', () => {
    const pods = Array.from({ length: 300 }, (_, n) => ({ ...pod(n), padding: 'é'.repeat(4000) }));
    const text = yaml({ items: pods, kind: 'List' }).replaceAll('\n', '\r\n');
    const seen: number[][] = [];
    expect(load(text, { onProgress: (...report) => seen.push(report) }).pods).toHaveLength(300);
    const size = Buffer.byteLength(text);
    expect(seen).toEqual([2 ** 20, 2 ** 21, size].map((bytes) => [bytes, size]));
  });
});
