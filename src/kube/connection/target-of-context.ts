import { isAbsolute, sep } from 'node:path';
import { unescape } from 'node:querystring';
// KubeConfig's entry readers. The class itself would load the whole generated API.
import { newClusters, newUsers } from '@kubernetes/client-node/dist/config_types.js';
import { InputError } from '../../base/input-error.ts';
import { tokensIn } from './oidc-tokens.ts';
import { parseProxy } from './parse-proxy.ts';
import type { Section } from './section.ts';
import type { ExecPlugin, OidcProvider, Pem, Target, User } from './target.ts';

/** Resolves a context over merged kubeconfigs. The first entry of a name wins whole; unused entries are not judged. */
export function targetOfContext(configs: readonly Section[], name: string): Target {
  const context = findEntry(configs, 'context', name);
  const clusterName = context.text('cluster');
  if (!clusterName) throw context.invalid('cluster', 'is missing');
  const userName = context.text('user');
  const { login, ...cluster } = readCluster(findEntry(configs, 'cluster', clusterName));
  // kubectl takes a user that is not listed for one with no credentials. Over https that is more likely a slip.
  const isOptional = cluster.server.startsWith('http:') || login !== undefined;
  const hasUser =
    userName && (!isOptional || entriesOf(configs, 'user').some(({ raw }) => String(raw.name) === userName));
  const user = hasUser ? readUser(findEntry(configs, 'user', userName), userName) : {};
  const isKnown = user.basic || user.exec || user.oidc;
  return { ...cluster, namespace: context.text('namespace') ?? '', user: isKnown ? user : { ...user, basic: login } };
}

function entriesOf(configs: readonly Section[], kind: string): Section[] {
  return configs.flatMap((config) => config.sections(`${kind}s`));
}

function findEntry(configs: readonly Section[], kind: 'context' | 'cluster' | 'user', name: string): Section {
  const entries = entriesOf(configs, kind);
  const entry = entries.find(({ raw }) => String(raw.name) === name);
  if (entry) return entry.section(kind);
  const known = [...new Set(entries.map(({ raw }) => JSON.stringify(raw.name)))];
  const cure = known.length > 0 ? `use one of ${known.join(', ')}` : `add it under ${kind}s`;
  throw new InputError(`the kubeconfig has no ${kind} ${JSON.stringify(name)}; ${cure}`);
}

/** The named string fields, checked, for client-node's readers, which check no types. */
function strings(section: Section, ...keys: string[]): Record<string, string | undefined> {
  return Object.fromEntries(keys.map((key) => [key, section.text(key)]));
}

/** `login` is the `name:password` in the server's URL. */
function readCluster(section: Section): Omit<Target, 'namespace' | 'user'> & { login?: string } {
  const fields = { ...section.raw, ...strings(section, 'server', 'tls-server-name', 'proxy-url') };
  const [cluster] = newClusters([{ name: 'chosen', cluster: fields }], { onInvalidEntry: 'filter' });
  if (!cluster) throw section.invalid('server', 'is missing');
  const authority = readPemField(section, 'certificate-authority');
  const insecure = section.flag('insecure-skip-tls-verify');
  const scheme = authority || insecure ? 'https' : 'http';
  const address = cluster.server.includes('://') ? cluster.server : `${scheme}://${cluster.server}`;
  if (!/^https?:/i.test(address) || !URL.canParse(address)) {
    throw section.invalid('server', 'must be a URL such as https://host:6443');
  }
  const url = new URL(address);
  const extension = section.sections('extensions').find(({ raw }) => raw.name === 'client.authentication.k8s.io/exec');
  return {
    server: url.origin + url.pathname.replace(/\/+$/, ''),
    authority,
    serverName: cluster.tlsServerName,
    insecure,
    disableCompression: 'disable-compression' in section.raw ? section.flag('disable-compression') : undefined,
    login: url.username ? unescape(`${url.username}:${url.password}`) : undefined,
    proxy: cluster.proxyUrl ? parseProxy(cluster.proxyUrl, "the kubeconfig's proxy-url") : undefined,
    pluginConfig: extension?.raw.extension,
  };
}

function readUser(section: Section, name: string): User {
  const [user] = newUsers([{ name: 'chosen', user: strings(section, 'token', 'username', 'password', 'as') }]);
  const certificate = readPemField(section, 'client-certificate');
  const key = readPemField(section, 'client-key');
  if (certificate && !key) throw section.invalid('client-key', 'must come with client-certificate');
  return {
    token: user?.token,
    tokenFile: section.file('tokenFile') ?? section.file('token-file'),
    basic: user?.username && `${user.username}:${user.password ?? ''}`,
    certificate,
    key: certificate && key,
    exec: section.raw.exec ? readExec(section.section('exec')) : undefined,
    oidc: section.raw['auth-provider'] ? readOidc(section.section('auth-provider'), name) : undefined,
    impersonation: readImpersonation(section, user?.impersonateUser),
  };
}

function readPemField(section: Section, field: string): Pem | undefined {
  const data = section.text(`${field}-data`);
  if (data) return { field, text: Buffer.from(data, 'base64').toString() };
  const file = section.file(field);
  return file ? { field, file } : undefined;
}

function readExec(section: Section): ExecPlugin {
  const command = section.text('command');
  if (!command) throw section.invalid('command', 'is missing');
  const apiVersion = section.text('apiVersion') ?? '';
  if (!/^client\.authentication\.k8s\.io\/v1(beta1)?$/.test(apiVersion)) {
    throw section.invalid('apiVersion', 'must be client.authentication.k8s.io/v1 or v1beta1');
  }
  // A bare name is looked up in PATH.
  const isRelative = !isAbsolute(command) && (command.includes('/') || command.includes(sep));
  return {
    apiVersion,
    command: (isRelative && section.file('command')) || command,
    args: section.texts('args'),
    env: Object.fromEntries(section.sections('env').map((pair) => [pair.text('name') ?? '', pair.text('value') ?? ''])),
    interactiveMode: section.text('interactiveMode') ?? 'IfAvailable',
    provideClusterInfo: section.flag('provideClusterInfo'),
    installHint: section.text('installHint'),
  };
}

function readOidc(section: Section, user: string): OidcProvider {
  if (section.text('name') !== 'oidc') {
    throw section.invalid('name', 'must be oidc, as the other providers have become exec plugins');
  }
  const config = section.section('config');
  return {
    file: section.source,
    user,
    issuer: config.text('idp-issuer-url'),
    authority: readPemField(config, 'idp-certificate-authority'),
    clientId: config.text('client-id'),
    clientSecret: config.text('client-secret'),
    tokens: tokensIn(config),
  };
}

function readImpersonation(section: Section, user: string | undefined): User['impersonation'] {
  const uid = section.text('as-uid');
  const extra = section.section('as-user-extra');
  const headers: [string, string[]][] = [
    ['user', user ? [user] : []],
    ['uid', uid ? [uid] : []],
    ['group', section.texts('as-groups')],
    ...Object.keys(extra.raw).map((key): [string, string[]] => [
      `extra-${encodeURIComponent(key).replace(/[()]/g, (bracket) => (bracket === '(' ? '%28' : '%29'))}`,
      extra.texts(key),
    ]),
  ];
  const given = headers.filter(([, values]) => values.length > 0);
  if (given.length > 0 && !user) throw section.invalid('as', 'must name a user for the other as-* fields to apply to');
  if (given.some(([, values]) => values.some((value) => /\p{Cc}/u.test(value)))) {
    throw section.invalid('as', 'and the other as-* fields must not hold control characters');
  }
  // Node writes a header's characters as single bytes, and the server reads UTF-8.
  const asBytes = (value: string): string => Buffer.from(value).toString('latin1');
  return Object.fromEntries(given.map(([name, values]) => [`impersonate-${name.toLowerCase()}`, values.map(asBytes)]));
}
