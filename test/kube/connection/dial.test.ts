import { once } from 'node:events';
import { createServer } from 'node:net';
import { checkServerIdentity, createServer as createTlsServer } from 'node:tls';
import { inspect } from 'node:util';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { explainFailure } from '../../../src/kube/connection/explain-failure.ts';
import { httpProxy, socksProxy } from './mock-proxy.ts';
import { mockServer, PROTOCOLS } from './mock-server.ts';
import { base64, certificate, chain, folder, kubeconfig, listen, open, steppedClock } from './rig.ts';

vi.mock('node:tls', async (original) => {
  const tls = await original();
  return { ...tls, checkServerIdentity: vi.fn<typeof checkServerIdentity>(tls.checkServerIdentity) };
});

describe("the server's certificate", () => {
  it('must come from the authority, unless verification is off', async () => {
    const server = await mockServer();
    const stranger = { 'certificate-authority-data': base64(certificate('stranger').cert) };
    await expect((await server.client({}, stranger)).call()).rejects.toThrow(
      /not trusted; set .*certificate-authority/,
    );
    const lax = await server.client({}, { ...stranger, 'insecure-skip-tls-verify': true });
    expect((await lax.call()).status).toBe(200);
  });

  it('must bear the name in the URL, or tls-server-name', async () => {
    const server = await mockServer({ pair: certificate('server', { altNames: 'DNS:api.test' }) });
    await expect((await server.client()).call()).rejects.toThrow(/another name; .*tls-server-name/);
    await (await server.client({}, { 'tls-server-name': 'api.test' })).call();
    expect(server.requests.map(({ url }) => url)).toEqual(['/']);
  });

  it('may be vouched for by any link of its chain, but not by a sibling', async () => {
    const { root, intermediate, leaf, pair } = chain();
    const server = await mockServer({ pair });
    const trusting = async ({ cert }) =>
      (await server.client({}, { 'certificate-authority-data': base64(cert) })).call();
    for (const link of [root, intermediate, leaf]) expect((await trusting(link)).status).toBe(200);
    await expect(trusting(certificate('leaf', { signer: intermediate }))).rejects.toThrow('not trusted');
  });

  it("may come from one of the machine's authorities, unless the kubeconfig names one", async () => {
    const server = await mockServer({ pair: certificate('company') });
    vi.stubEnv('SSL_CERT_FILE', folder({ bundle: server.pair.cert })('bundle'));
    onTestFinished(() => void vi.unstubAllEnvs());
    const trusting = async (data) => (await server.client({}, { 'certificate-authority-data': data })).call();
    expect((await trusting(undefined)).status).toBe(200);
    await expect(trusting(base64(certificate('stranger').cert))).rejects.toThrow('not trusted');
  });

  it('may bear an IPv6 address, even where Node matches none', async () => {
    const broken = Object.assign(new Error('no DNS name'), { code: 'ERR_TLS_CERT_ALTNAME_INVALID' });
    vi.mocked(checkServerIdentity).mockReturnValue(broken);
    onTestFinished(() => void vi.mocked(checkServerIdentity).mockReset());
    const server = await mockServer({ pair: certificate('server', { altNames: 'IP:fd00::1' }) });
    // The proxy leads to the mock, whatever it is asked for.
    const proxy = await httpProxy(server.port);
    const at = async (host) => (await server.client({}, { server: `https://${host}`, 'proxy-url': proxy.url })).call();
    expect((await at('[fd00:0::1]')).status).toBe(200);
    await expect(at('[fd00::2]')).rejects.toThrow('another name');
  });

  it('must not have expired', async () => {
    const { call } = await (await mockServer({ pair: certificate('server', { days: 0 }) })).client();
    await vi.waitFor(() => expect(call()).rejects.toThrow('has expired; renew it'), { timeout: 60_000 });
  });
});

describe('a server that cannot be reached', () => {
  it('is told from one that speaks no TLS', async () => {
    const server = await mockServer({ protocol: 'http' });
    const { call } = await server.client({}, { server: server.url.replace('http', 'https') });
    await expect(call()).rejects.toThrow(/^cannot reach https:.*: it does not speak TLS; .*$/);
  });

  it('is told from a name that does not resolve', () => {
    const error = Object.assign(new Error('getaddrinfo'), { code: 'ENOTFOUND' });
    expect(explainFailure('https://api.test', error).message).toMatch(/api.test: its name does not resolve; check/);
  });

  async function stalled(step) {
    const pair = certificate('server');
    const server = step === 'HTTP/2' ? createTlsServer({ ...pair, ALPNProtocols: ['h2'] }) : createServer();
    const { port } = await listen(server);
    const proxy = step === 'the proxy' ? `http://127.0.0.1:${port}` : undefined;
    const cluster = { server: `https://127.0.0.1:${port}`, 'insecure-skip-tls-verify': true, 'proxy-url': proxy };
    const clock = steppedClock();
    const client = await open(folder({ config: kubeconfig(cluster) })('config'), { clock });
    const reached = once(server, step === 'HTTP/2' ? 'secureConnection' : 'connection');
    return { ...client, clock, reached: reached.then(([socket]) => once(socket, 'data')) };
  }

  it.each(['the proxy', 'TLS', 'HTTP/2'])('times out when %s stalls', async (step) => {
    const { call, clock, reached } = await stalled(step);
    const calling = call();
    await reached;
    clock.step(15_000);
    await expect(calling).rejects.toThrow('did not answer in time');
    expect(clock.timers.size).toBe(0);
  });

  it.each(['the proxy', 'TLS', 'HTTP/2'])('holds up neither an abort nor a close when %s stalls', async (step) => {
    const { transport, call, reached } = await stalled(step);
    const stop = new AbortController();
    const [aborted, closed] = [call('/', { signal: stop.signal }), call()];
    await reached;
    stop.abort('enough');
    await expect(aborted).rejects.toBe('enough');
    transport.close();
    await expect(closed).rejects.toThrow('was closed');
  });
});

describe('a proxy', () => {
  it.each(PROTOCOLS)('is asked for a tunnel to an %s server, with its login', async (protocol) => {
    const server = await mockServer({ protocol });
    const proxy = await httpProxy(server.port);
    const { call } = await server.client({}, { 'proxy-url': proxy.url.replace('//', '//me:p%40ss@') });
    expect((await call()).json().headers).not.toHaveProperty('proxy-authorization');
    expect(proxy.requests.map(({ url, headers }) => [url, headers['proxy-authorization']])).toEqual([
      [`127.0.0.1:${server.port}`, `Basic ${base64('me:p@ss')}`],
    ]);
  });

  it("may speak TLS with a certificate from the cluster's authority", async () => {
    const server = await mockServer();
    const proxy = await httpProxy(server.port, 200, server.pair);
    const { call } = await server.client({}, { 'proxy-url': proxy.url });
    expect([(await call()).status, proxy.requests.length]).toEqual([200, 1]);
  });

  it.each(PROTOCOLS)('may speak SOCKS5 on the way to an %s server', async (protocol) => {
    const server = await mockServer({ protocol });
    const proxy = await socksProxy(server.port);
    const { call } = await server.client({}, { 'proxy-url': proxy.url });
    expect([(await call()).status, proxy.sockets.length]).toEqual([200, 1]);
  });

  it.each([
    [/refused the tunnel \(HTTP 407\); put the right user and password/, (port) => httpProxy(port, 407)],
    [/refused the tunnel \(HTTP 403\); check proxy-url/, (port) => httpProxy(port, 403)],
    [/refused the tunnel \(.*NotAllowed\)/, (port) => socksProxy(port, 2)],
    [/the connection was refused/, (port) => httpProxy(port).then((proxy) => proxy.stop().then(() => proxy))],
  ])('is named, without its password, when it fails with %s', async (message, startProxy) => {
    const server = await mockServer();
    const proxy = await startProxy(server.port);
    const { call } = await server.client({}, { 'proxy-url': proxy.url.replace('//', '//me:secret@') });
    const error = await call().catch((reason) => reason);
    expect(error.message).toContain(`cannot reach ${server.url} through the proxy ${proxy.url}: `);
    expect(error.message).toMatch(message);
    expect(inspect(error, { depth: 9 })).not.toContain('secret');
  });
});
