import { delimiter } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { InputError } from '../../../src/base/input-error.ts';
import { findTarget } from '../../../src/kube/connection/find-target.ts';
import { folder, kubeconfig } from './rig.ts';

// Nothing here dials: the addresses are data.
const at = (name, user = {}) => kubeconfig({ server: `https://${name}.test` }, user, name);
const read = (config, lookup) => findTarget({ kubeconfig: folder({ config })('config'), env: {}, ...lookup });
const POD_ENV = { KUBERNETES_SERVICE_HOST: 'fd00::1', KUBERNETES_SERVICE_PORT: '8443' };

describe('the lookup', () => {
  it('prefers the flag, then KUBECONFIG, then the home file, then the Pod', () => {
    const path = folder({
      flag: at('flag'),
      env: at('env'),
      '.kube/config': at('home'),
      token: 't',
      namespace: 'ns\n',
    });
    const find = (env, file) =>
      findTarget({ kubeconfig: file, env: { ...POD_ENV, ...env }, serviceAccountDirectory: path() });
    expect(find({ KUBECONFIG: path('env'), HOME: path() }, path('flag')).server).toBe('https://flag.test');
    expect(find({ KUBECONFIG: path('env'), HOME: path() }).server).toBe('https://env.test');
    expect(find({ HOME: path() }).server).toBe('https://home.test');
    expect(find({ HOME: path('empty') })).toMatchObject({
      server: 'https://[fd00::1]:8443',
      namespace: 'ns',
      authority: { file: path('ca.crt') },
      user: { tokenFile: path('token') },
    });
  });

  it('merges the files of KUBECONFIG first-wins, each with its own folder, and skips missing ones', () => {
    const path = folder({
      empty: '',
      'a/config': { 'current-context': 'two', users: [{ name: 'two', user: { tokenFile: 'token' } }] },
      'b/config': kubeconfig({ server: 'https://two.test', 'certificate-authority': '../ca' }, { token: 'x' }, 'two'),
      'c/config': at('three'),
    });
    const env = { KUBECONFIG: ['missing', 'empty', 'a/config', 'b/config', 'c/config'].map(path).join(delimiter) };
    expect(findTarget({ env })).toMatchObject({
      server: 'https://two.test',
      authority: { file: path('ca') },
      user: { tokenFile: path('a/token'), token: undefined },
    });
    expect(findTarget({ env, context: 'three' }).server).toBe('https://three.test');
  });

  it('takes the proxy from the environment unless the kubeconfig names one', () => {
    const env = { HTTPS_PROXY: 'env.test:3128' };
    expect(read(at('a'), { env }).proxy.href).toBe('http://env.test:3128/');
    const own = kubeconfig({ server: 'https://a.test', 'proxy-url': 'socks5://own.test' });
    expect(read(own, { env }).proxy.href).toBe('socks5://own.test');
  });
});

describe('a kubeconfig', () => {
  const clean = stringify(at('é', { token: 'secret' }));
  const windows = `\uFEFF${clean.replaceAll('\n', '\r\n')}`;

  it.each([
    ['a BOM and CRLF', windows],
    ['UTF-16LE', Buffer.from(windows, 'utf16le')],
    ['UTF-16BE', Buffer.from(windows, 'utf16le').swap16()],
  ])('reads the same with %s', (_, bytes) => {
    expect(read(bytes)).toEqual(read(clean));
  });

  it('may have broken entries that the context does not use', () => {
    const config = at('a');
    config.clusters.unshift({ name: 'broken' });
    expect(read(config).server).toBe('https://a.test');
  });

  it.each([
    [{ server: 'https://me:secret@a.test:443/k8s/c-1//' }, 'https://a.test/k8s/c-1'],
    [{ server: 'a.test:6443', 'insecure-skip-tls-verify': true }, 'https://a.test:6443'],
    [{ server: 'a.test:8001' }, 'http://a.test:8001'],
  ])('has its server %j normalised', (cluster, server) => {
    expect(read(kubeconfig(cluster)).server).toBe(server);
  });

  it.each(Object.entries({ yes: true, On: true, y: true, true: true, no: false, OFF: false, '~': false }))(
    'reads the flag %s as kubectl does',
    (word, insecure) => {
      expect(read(clean.replace(/( +)server:/, `$1insecure-skip-tls-verify: ${word}\n$&`)).insecure).toBe(insecure);
    },
  );

  it('may name a user that it lacks, for a server such as kubectl proxy', () => {
    expect(read({ ...kubeconfig({ server: 'http://127.0.0.1:8001' }), users: [] }).user).toEqual({});
  });

  it("takes the login in the server's URL, unless the user has another", () => {
    const cluster = { server: 'https://me:p%40ss@a.test' };
    expect(read(kubeconfig(cluster)).user.basic).toBe('me:p@ss');
    expect(read(kubeconfig(cluster, { username: 'you' })).user.basic).toBe('you:');
  });

  it('resolves a plugin with a slash against its folder, and leaves a bare name to PATH', () => {
    const using = (command) => at('a', { exec: { apiVersion: 'client.authentication.k8s.io/v1', command } });
    const path = folder({ config: using('./bin/login') });
    expect(findTarget({ kubeconfig: path('config'), env: {} }).user.exec.command).toBe(path('bin/login'));
    expect(read(using('login')).user.exec.command).toBe('login');
  });
});

describe('bad input gets one line with no secret', () => {
  const inPod = (env) => () => findTarget({ env: { ...POD_ENV, ...env }, serviceAccountDirectory: folder()() });
  it.each([
    [/does not exist; check the path/, () => findTarget({ kubeconfig: folder()('none'), env: {} })],
    [/is a directory/, () => findTarget({ kubeconfig: folder()(), env: {} })],
    [/no kubeconfig found at .*config"; pass --kubeconfig/, () => findTarget({ env: { HOME: folder()() } })],
    [/no service account token/, inPod({})],
    [/are not an address/, inPod({ KUBERNETES_SERVICE_PORT: 'x' })],
    [/not valid YAML at line 2/, () => read('users: []\ntoken: secret: [')],
    [/the top level must be a mapping/, () => read('secret')],
    [/sets no current-context; pass --context/, () => read('')],
    [/no context "constructor"; use one of "a"/, () => read(at('a'), { context: 'constructor' })],
    [/no user "a"; add it/, () => read({ ...at('a'), users: null })],
    [/clusters must be a list/, () => read({ ...at('a'), clusters: {} })],
    [/clusters\[0\].cluster.server is missing/, () => read(kubeconfig({}))],
    [/server must be a URL/, () => read(kubeconfig({ server: 'ftp://secret@a.test' }))],
    [/proxy-url is not a proxy's URL/, () => read(kubeconfig({ server: 'a.test', 'proxy-url': 'ftp://a:secret@b' }))],
    [/verify must be true or false/, () => read(kubeconfig({ server: 'a.test', 'insecure-skip-tls-verify': 1 }))],
    [/user.token must be a string/, () => read(at('a', { token: ['secret'] }))],
    [/client-key must come with/, () => read(at('a', { 'client-certificate': 'cert' }))],
    [/exec.apiVersion must be/, () => read(at('a', { exec: { command: 'login' } }))],
    [/become exec plugins/, () => read(at('a', { 'auth-provider': { name: 'gcp' } }))],
    [/as must name a user/, () => read(at('a', { 'as-groups': ['g'] }))],
    [/control characters/, () => read(at('a', { as: 'a\nb' }))],
  ])('%s', (message, attempt) => {
    expect(attempt).toThrow(InputError);
    expect(attempt).toThrow(message);
    expect(attempt).toThrow(/^(?!.*secret).*$/);
  });
});
