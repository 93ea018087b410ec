import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { InputError } from '../../../src/base/input-error.ts';
import { Credentials } from '../../../src/kube/connection/credentials.ts';
import { ConnectionError } from '../../../src/kube/connection/connection-error.ts';
import { credentialSource } from '../../../src/kube/connection/credential-source.ts';
import { echo, mockServer } from './mock-server.ts';
import { base64, certificate, folder, plugin, steppedClock } from './rig.ts';

const tokenSeen = async (call) => (await call()).json().headers.authorization;
const times = (count, work) => Promise.all(Array.from({ length: count }, () => work()));

/** A server that knows only the token `new`. */
const strictServer = (protocol = 'h2') =>
  mockServer({
    protocol,
    handle: (request, response) =>
      request.headers.authorization === 'Bearer new' ? echo(request, response) : response.writeHead(401).end('who?'),
  });

describe('a token file', () => {
  it('is read again after a minute; caught empty, it leaves the old token in use', async () => {
    const [file, clock] = [folder({ token: 'old\n' })('token'), steppedClock()];
    const { call } = await (await mockServer()).client({ tokenFile: file, token: 'unused' }, {}, { clock });
    writeFileSync(file, '');
    clock.step(60_000);
    expect(await tokenSeen(call)).toBe('Bearer old');
    writeFileSync(file, 'new\r\n');
    clock.step(60_000);
    expect(await tokenSeen(call)).toBe('Bearer new');
  });

  it.each(['h2', 'https'])('is read again after a 401 over %s, and the write is resent', async (protocol) => {
    const file = folder({ token: 'old' })('token');
    const server = await strictServer(protocol);
    const { call } = await server.client({ tokenFile: file }, {}, { clock: steppedClock() });
    expect(await call()).toMatchObject({ status: 401, text: 'who?' });
    expect(server.requests).toHaveLength(1);
    writeFileSync(file, 'new');
    expect((await call('/', { method: 'PUT', body: 'x' })).json().body).toBe('x');
    expect(server.requests).toHaveLength(3);
  });

  it('that is missing leaves `token` in use', async () => {
    const { call } = await (await mockServer()).client({ tokenFile: 'none', token: 't' });
    expect(await tokenSeen(call)).toBe('Bearer t');
  });

  it('earns only one resend, however often it changes', async () => {
    const file = folder({ token: 'old' })('token');
    const server = await mockServer({
      handle(_, response, count) {
        writeFileSync(file, `token-${count}`);
        response.writeHead(401).end();
      },
    });
    const { call } = await server.client({ tokenFile: file });
    expect([(await call()).status, server.requests.length]).toEqual([401, 2]);
  });
});

describe.each(['h2', 'https'])('a client certificate over %s', (protocol) => {
  it('is read again for a new connection', async () => {
    const path = folder(certificate('old'));
    const server = await mockServer({ protocol });
    const user = { 'client-certificate': path('cert'), 'client-key': path('key') };
    const { call } = await server.client(user, {}, { clock: steppedClock() });
    expect((await call()).json().client).toBe('old');
    for (const [name, text] of Object.entries(certificate('new'))) writeFileSync(path(name), text);
    server.sockets[0].destroy();
    // The first request may still meet the dead connection.
    expect((await call().catch(() => call())).json().client).toBe('new');
  });

  it('from a plugin is replaced after a 401, and a watch on the old one goes on', async () => {
    const issued = ({ cert, key }) => ({ clientCertificateData: cert, clientKeyData: key });
    const { exec, issue } = plugin(issued(certificate('old')));
    let watch;
    const server = await mockServer({
      protocol,
      handle(request, response, count) {
        if (count === 1) (watch = response).write('a');
        else if (count === 2) response.writeHead(401).end();
        else void echo(request, response);
      },
    });
    const { start, call } = await server.client({ exec });
    const watching = (await start()).read(() => {});
    issue(issued(certificate('new')));
    expect((await call()).json().client).toBe('new');
    watch.end();
    await watching;
  });
});

describe('an exec plugin', () => {
  it('gets its environment and KUBERNETES_EXEC_INFO', async () => {
    const { exec, runs } = plugin(
      { token: 't' },
      { env: [{ name: 'GREETING', value: 'hi' }], provideClusterInfo: true },
    );
    const server = await mockServer();
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'a' } }];
    await server.client({ exec }, { extensions });
    const cluster = {
      server: server.url,
      'certificate-authority-data': base64(server.pair.cert),
      config: { audience: 'a' },
    };
    const info = { apiVersion: exec.apiVersion, kind: 'ExecCredential', spec: { interactive: false, cluster } };
    expect(runs()).toEqual([{ greeting: 'hi', info }]);
  });

  it('runs again when its token expires, once for all callers', async () => {
    const { exec, issue, runs } = plugin({ token: 'old', expirationTimestamp: '2030-01-01T01:00:00Z' });
    const clock = steppedClock();
    const { call } = await (await mockServer()).client({ exec }, {}, { clock });
    issue({ token: 'new' });
    clock.step(3_599_000);
    expect(await tokenSeen(call)).toBe('Bearer old');
    clock.step(1000);
    expect(new Set(await times(20, () => tokenSeen(call)))).toEqual(new Set(['Bearer new']));
    expect(runs()).toHaveLength(2);
  });

  it('runs again after a 401, once for all callers', async () => {
    const { exec, issue, runs } = plugin({ token: 'old' });
    const { call } = await (await strictServer()).client({ exec });
    issue({ token: 'new' });
    expect(new Set(await times(20, () => tokenSeen(call)))).toEqual(new Set(['Bearer new']));
    expect(runs()).toHaveLength(2);
  });

  it('fails the request when it breaks later, and is tried again for the next', async () => {
    const { exec, issue } = plugin({ token: 'old' });
    const { call } = await (await strictServer()).client({ exec });
    issue({});
    await expect(call()).rejects.toThrow(ConnectionError);
    issue({ token: 'new' });
    expect((await call()).status).toBe(200);
  });

  it('does not cost the body of a 401 when the server hangs up while it runs', async () => {
    const server = await mockServer({
      handle: (_, response) => response.writeHead(401).end('who?', () => server.sessions[0].close()),
    });
    const { call } = await server.client({ exec: plugin({ token: 'same' }).exec });
    expect(await call()).toMatchObject({ status: 401, text: 'who?' });
  });

  it('has its prompt shown while it waits for the user', async () => {
    const { exec } = plugin({ token: 't' });
    const done = JSON.stringify(folder()('done'));
    const source = `console.error('enter ABCD');
      const timer = setInterval(() => fs.existsSync(${done}) && (clearInterval(timer), require(process.argv[1])), 10);`;
    const shown = vi
      .spyOn(process.stderr, 'write')
      .mockImplementation(() => (writeFileSync(JSON.parse(done), ''), true));
    onTestFinished(() => shown.mockRestore());
    await (await mockServer()).client({ exec: { ...exec, args: ['-e', source, ...exec.args] } });
    expect(shown).toHaveBeenCalledWith('enter ABCD\n');
  });

  it('may leave a browser running that holds its standard error', async () => {
    const { exec } = plugin({ token: 't' });
    const pidFile = folder()('pid');
    const source = `const browser = child_process.spawn('sleep', ['600'], { stdio: ['ignore', 'ignore', 'inherit'] });
      browser.unref();
      fs.writeFileSync(process.argv[2], String(browser.pid));
      require(process.argv[1]);`;
    onTestFinished(() => void process.kill(Number(readFileSync(pidFile, 'utf8'))));
    const { call } = await (await mockServer()).client({
      exec: { ...exec, args: ['-e', source, ...exec.args, pidFile] },
    });
    expect(await tokenSeen(call)).toBe('Bearer t');
  });

  it('is ended when it hangs', async () => {
    const clock = steppedClock();
    const { exec } = plugin({}, { args: ['-e', 'setInterval(() => {}, 1000)'] });
    const connecting = (await mockServer()).client({ exec }, {}, { clock });
    clock.step(300_000);
    await expect(connecting).rejects.toThrow('did not finish in 5 minutes');
  });
});

describe('other users', () => {
  const jwt = `${base64('{}')}.${base64('{"exp":99999999999}')}.x`;
  it.each([
    [{ username: 'me', password: 'pw' }, { authorization: `Basic ${base64('me:pw')}` }],
    [{ 'auth-provider': { name: 'oidc', config: { 'id-token': jwt } } }, { authorization: `Bearer ${jwt}` }],
    [
      { as: 'ann', 'as-uid': '7', 'as-groups': ['a', 'b'], 'as-user-extra': { 'x.test/y': ['z'] } },
      {
        'impersonate-user': 'ann',
        'impersonate-uid': '7',
        'impersonate-group': 'a, b',
        'impersonate-extra-x.test%2fy': 'z',
      },
    ],
  ])('%j sends its headers', async (user, headers) => {
    const { call } = await (await mockServer()).client(user);
    expect((await call()).json().headers).toMatchObject(headers);
  });

  it('have no credentials for plain HTTP beyond loopback', async () => {
    const source = credentialSource({ server: 'http://api.test', user: { token: 't' } }, {}, steppedClock());
    expect((await source.load()).authorization).toBeUndefined();
  });
});

describe('unusable credentials get one line with no secret', () => {
  const running = (source) => ({ exec: plugin({}, { args: ['-e', source] }).exec });
  const pairOf = (cert, key) => ({ 'client-certificate-data': base64(cert), 'client-key-data': base64(key) });
  it.each([
    [/the token file .* does not exist/, () => ({ tokenFile: 'none' })],
    [/line break/, () => ({ token: 'secret\nsecret' })],
    [/client-certificate-data .* is not base64 of PEM/, () => pairOf('secret', 'secret')],
    [/give a matching, unencrypted pair/, () => pairOf(certificate('a').cert, certificate('b').key)],
    [/no valid ID token/, () => ({ 'auth-provider': { name: 'oidc', config: { 'id-token': 'secret' } } })],
    [/was not found; get it here$/, () => plugin({}, { command: './none', installHint: 'get it\nhere\n' })],
    [/could not be run \(EACCES\)/, () => plugin({}, { command: folder()() })],
    [/code 3: session over; log in/, () => running('console.error("a\\nsession over"); process.exitCode = 3')],
    [/did not print JSON/, () => running('console.log("secret")')],
    [/printed no ExecCredential/, () => running('console.log(null)')],
    [/neither a token nor a certificate/, () => plugin({})],
    [/only one of a certificate and its key/, () => plugin({ clientKeyData: 'secret' })],
    [/not a time/, () => plugin({ token: 'secret', expirationTimestamp: 'soon' })],
  ])('%s', async (message, user) => {
    const error = await (await mockServer()).client(user()).catch((reason) => reason);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
    expect(error.message).not.toMatch(/secret|\n/);
  });
});

it("keeps the credential in use for other requests while one request's 401 has it loaded again", async () => {
  const first = { authorization: 'Bearer first', expiresAt: Infinity };
  const loads = [() => Promise.resolve(first), () => Promise.reject(new Error('the plugin failed'))];
  const credentials = await Credentials.load({ isLocal: false, load: () => loads.shift()!() }, steppedClock());
  const replacing = credentials.replace(first);
  expect(credentials.fresh()).toBe(first);
  await expect(replacing).rejects.toThrow('the plugin failed');
  expect(credentials.fresh()).toBe(first);
});
