import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { MAX_INPUT_BYTES, MAX_PIECE_LENGTH } from '../../../src/explain/files/limits.ts';
import { load, loadPaths } from './load.ts';
import { scratch } from './scratch.ts';

const refusal = (message: RegExp) =>
  expect.objectContaining({ name: 'InputError', message: expect.stringMatching(message) });
const service = (port: string) =>
  `kind: Service\nmetadata:\n  name: web\nspec:\n  ports:\n  - port: 1\n  - name: b\n    ${port}\n`;
const inList = (text: string) => `items:\n- kind: Secret\n- ${text.trimEnd().replaceAll('\n', '\n  ')}\nkind: List\n`;
const inJson = (fields: string) =>
  `{"kind": "ServiceList",\n"items": [\n{"metadata": {"name": "a"}},\n{"metadata": {"name": "b"},\n${fields}}\n]}`;
const laughs = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`).join()}]`);
const chain = Array.from({ length: 300 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}]`);

const CASES: [string, string | Uint8Array, RegExp][] = [
  ['a wrong type', service('port: "eighty"'), /in.yaml:8: Service web: spec.ports\[1\].port must be a whole number/],
  ['a wrong type in a later document', `# a\n---\n---\n${service('port: []')}`, /in.yaml:11: .*ports\[1\].port/],
  ['a wrong type with CRLF', service('port: x').replaceAll('\n', '\r\n'), /in.yaml:8: /],
  ['a wrong type in a List', inList(service('port: x')), /in.yaml:10: .*ports\[1\].port/],
  ['a wrong type in JSON', inJson('"spec": {\n"ports": 80}'), /in.yaml:6: Service b: spec.ports must be a list/],
  [
    'a wrong type in a list that names its kind last',
    'items:\n- metadata: {name: a}\n- metadata: {name: b}\n  spec: 1\nkind: PodList',
    /in.yaml:4: Pod b: spec must/,
  ],
  [
    'an unquoted number as a label',
    'kind: Pod\nmetadata:\n  labels:\n    a: b\n    x.io/v: 1.10',
    /:5: .*labels\[x.io\/v\] must be a string; quote/,
  ],
  [
    "a Deployment's selector in a Service",
    'kind: Service\nspec:\n  selector:\n    matchLabels: {a: b}',
    /:4: .*without matchLabels/,
  ],
  ['a field in the wrong case', service('port: 2\n    targetport: 3'), /:9: .*\[1\].targetport .*mean targetPort\?/],
  ['a misspelt selector', 'kind: Service\nspec:\n  selectors: {a: b}', /:3: .*spec.selectors .*mean selector\?/],
  ['misspelt labels', 'kind: Pod\nmetadata:\n  lables: {a: b}', /:3: .*metadata.lables .*mean labels\?/],
  [
    'a selector indented too far',
    service('port: 2\n    selector: {a: b}'),
    /:9: .*\[1\].selector .*mean spec.selector\?/,
  ],
  ['labels outside metadata', 'kind: Pod\nmetadata: {name: a}\nlabels: {a: b}', /:3: .*mean metadata.labels\?/],
  ['a port out of range', service('port: 80000'), /:8: .*between 1 and 65535/],
  ['a quoted number as targetPort', service('port: 2\n    targetPort: "80"'), /:9: .*targetPort.*at least one letter/],
  ['a protocol in lower case', service('port: 2\n    protocol: tcp'), /:9: .*protocol.*"TCP"/],
  ['a syntax error', inList(service('port: 2\n   x: y')), /in.yaml:11: syntax error near "x"/],
  ['a tab as indentation', 'kind: Pod\nmetadata:\n\tname: a', /in.yaml:3: syntax error/],
  ['a missing comma in JSON', inJson('"spec": {} "status": {}'), /in.yaml:5: syntax error/],
  ['JSON cut off inside an item', inJson('"spec": {}').slice(0, -5), /in.yaml:5: syntax error/],
  ['JSON cut off between items', '{"kind": "List", "items": [\n{"kind": "Secret"},\n', /in.yaml:2: syntax error/],
  ['JSON cut off after the items', '{"kind": "List", "items": []', /in.yaml:1: syntax error/],
  ['an unrendered Helm template', 'kind: Pod\nmetadata:\n  name: {{ .Release.Name }}', /in.yaml:3: .*helm template/],
  [
    'a label that YAML 1.1 takes for true',
    'kind: Pod\nmetadata:\n  labels: {canary: yes}',
    /:3: .*must be a string; quote/,
  ],
  ['a field without its colon', service('port: 2').replace('spec:', 'spec'), /in.yaml:\d: syntax error/],
  ['prose inside a document', service('port: 2').replace('spec:', '<<<<<<< HEAD\nspec:'), /in.yaml:\d: syntax error/],
  ["a template's line at the margin", `{{- if .Values.on }}\n${service('port: 2')}{{- end }}`, /helm template/],
  ['documents without a separator', 'kind: Pod\nkind: Secret', /in.yaml:2: .*---/],
  ['lists without a separator', inList('kind: Secret').repeat(2), /in.yaml:5: .*items.*---/],
  [
    'two different objects of one name',
    `${service('port: 2')}---\n${service('port: 3')}`,
    /in.yaml:12: metadata.name: Service default\/web is also at .*in.yaml:1,/,
  ],
  ['an object without a name', '\nkind: Pod\nspec: {}', /in.yaml:2: Pod: metadata.name is missing/],
  ['an object without a kind', 'apiVersion: v1\nmetadata: {name: a}', /in.yaml:1: this object has no kind/],
  ...['Service.', 'Ｓｅｒｖｉｃｅ', '" Service"', 'Servcie'].map((kind): [string, string, RegExp] => [
    `the kind ${kind}`,
    `apiVersion: v1\nkind: ${kind}`,
    /in.yaml:2: kind must be spelled Service/,
  ]),
  ['a kind in the wrong case', 'apiVersion: v1\nkind: service', /in.yaml:2: kind must be spelled Service/],
  [
    'an old API version',
    'kind: EndpointSlice\napiVersion: discovery.k8s.io/v1beta1',
    /:2: apiVersion must be discovery.k8s.io\/v1 /,
  ],
  ...['"hunter2', 'hunter2: x', '*hunter2', '[hunter2'].map((value): [string, string, RegExp] => [
    `the Secret value ${value}, without quoting it`,
    `kind: Secret\nstringData:\n  password: ${value}\n`,
    /^(?!.*hunter).*in.yaml:3: /,
  ]),
  [
    'a Secret in broken JSON',
    '{"kind": "Secret", "stringData": {"password": "hunter2" x}}',
    /^(?!.*hunter).*in.yaml:1: syntax error/,
  ],
  ['an alias without an anchor', 'kind: Pod\nspec: *a', /in.yaml:2: the alias has no anchor/],
  ['an alias inside its own anchor', 'kind: Pod\nspec: &a [*a]', /in.yaml:2: the alias has/],
  ["kubectl's table", 'NAME   READY\nweb-1  1/1\n', /in.yaml:1: this is not a Kubernetes object/],
  ['an empty file', '', /no Kubernetes object in .*in.yaml/],
  ['a compressed file', gzipSync('kind: Pod'), /in.yaml is compressed/],
  ['aliases that multiply', ['a0: &a0 x', ...laughs].join('\n'), /in.yaml:\d+: .*alias.* limit/],
  [
    'aliases that multiply across items',
    `items:\n- &a {kind: X, a: ${'x'.repeat(100_000)}}\n${'- *a\n'.repeat(1000)}`,
    /aliases expand this file beyond/,
  ],
  ['aliases that nest too deep', ['a0: &a0 x', ...chain].join('\n'), /deeper than the limit of 200/],
  ['JSON that nests too deep', '['.repeat(100_000), /deeper than the limit of 200/],
  ['YAML that nests too deep', `a: ${'['.repeat(100_000)}`, /deeper than the limit of 200/],
  ['an object that is too long', `\nkind: ${'x'.repeat(MAX_PIECE_LENGTH + 2 ** 21)}`, /in.yaml:2: .*limit of 16 MiB/],
];

describe('bad input', () => {
  it.each(CASES)('is refused with its place and cause: %s', (_, content, message) => {
    expect(() => load(content)).toThrow(refusal(message));
  });

  it('does not include fields that are merely unknown, or that a server wrote', () => {
    const spec = 'spec: {externalIPs: [], externalName: a, comingSoon: 1, ports: [{port: 1, nodePort: 30000}]}';
    const pod = 'kind: Pod\nmetadata: {name: a}\nspec: {hostname: a}\nstatus: {hostIP: 10.0.0.1, hostIPs: []}';
    const dumped = 'kind: Service\nmetadata: {name: b, uid: u}\nspec: {selectors: []}';
    const { services, pods } = load(`kind: Service\nmetadata: {name: a}\n${spec}\n---\n${pod}\n---\n${dumped}`);
    expect([services.length, pods.length]).toEqual([2, 1]);
  });

  it('names a file that does not exist', () => {
    expect(() => loadPaths([join(scratch({}), 'x.yaml')])).toThrow(refusal(/cannot read .*x.yaml: no such file/));
  });

  it('is refused unread when it is too large', () => {
    const file = join(scratch({ 'a.json': '' }), 'a.json');
    truncateSync(file, MAX_INPUT_BYTES + 1);
    expect(() => loadPaths([file])).toThrow(refusal(/limit of 16 GiB/));
  });
});
