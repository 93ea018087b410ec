import {
  chmodSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { InputError } from '../../../src/base/input-error.ts';
import { mockIssuer } from './mock-issuer.ts';
import { mockServer } from './mock-server.ts';
import { base64, folder, kubeconfig, open, steppedClock } from './rig.ts';

const HOUR = 3_600_000;
const asYaml = (config) => `# mine\n${stringify(config, { lineWidth: 0 })}`;

async function setUp({ fields = {}, print = asYaml, ...options } = {}) {
  const [issuer, server, clock] = [await mockIssuer(options), await mockServer(), steppedClock()];
  onTestFinished(issuer.stop);
  issuer.now = clock.now;
  const cluster = { server: server.url, 'certificate-authority-data': base64(server.pair.cert) };
  const text = print(kubeconfig(cluster, issuer.user(fields)));
  const path = folder({ real: text });
  symlinkSync(path('real'), path('config'));
  const connect = async () => {
    const { call } = await open(path('config'), { clock });
    return async () => (await call()).json().headers.authorization;
  };
  return { issuer, clock, text, path, connect, read: () => readFileSync(path('config'), 'utf8') };
}

describe('an oidc auth-provider', () => {
  it.each([true, false])('is renewed at each expiry, once for all callers (Basic: %s)', async (wantsBasic) => {
    const { issuer, clock, connect } = await setUp({ wantsBasic });
    const tokenSeen = await connect();
    const first = await tokenSeen();
    clock.step(HOUR - 11_000);
    expect([await tokenSeen(), issuer.refreshes]).toEqual([first, 1]);
    clock.step(1000);
    const later = new Set(await Promise.all(Array.from({ length: 10 }, tokenSeen)));
    expect([later.size, later.has(first), issuer.refreshes]).toEqual([1, false, 2]);
  });

  it.each([
    ['YAML', asYaml],
    ['JSON', JSON.stringify],
  ])('has its new tokens saved in %s, and nothing else changes', async (_, print) => {
    const { text, path, connect, read } = await setUp({ print });
    const token = (await (await connect())()).replace('Bearer ', '');
    const old = parse(text).users[0].user['auth-provider'].config['id-token'];
    const bare = (config) => config.replaceAll('"', '');
    expect(bare(read())).toBe(bare(text).replace(old, token).replace('secret-1', 'secret-2'));
    expect(parse(read()).users[0].user['auth-provider'].config['refresh-token']).toBe('secret-2');
    expect([lstatSync(path('config')).isSymbolicLink(), statSync(path('real')).mode & 0o777]).toEqual([true, 0o700]);
    expect(readdirSync(path())).toEqual(['config', 'real']);
  });

  it('saves them in the very file, which keeps its other names and a mode that the umask would not give', async () => {
    const { path, connect } = await setUp();
    linkSync(path('real'), path('twin'));
    chmodSync(path('real'), 0o666);
    await connect();
    expect(readFileSync(path('twin'), 'utf8')).toContain('secret-2');
    expect(statSync(path('real')).mode & 0o777).toBe(0o666);
  });

  it('leaves the file alone if the refresh token still holds', async () => {
    const { issuer, text, connect, read } = await setUp({ rotates: false });
    await connect();
    expect([issuer.refreshes, read()]).toEqual([1, text]);
  });

  it('takes up the tokens that another program has saved', async () => {
    const { issuer, clock, connect } = await setUp();
    const ours = await connect();
    clock.step(HOUR);
    const theirs = await connect();
    expect([await ours(), issuer.refreshes]).toEqual([await theirs(), 2]);
  });

  it("takes up no other issuer's tokens", async () => {
    const { clock, text, path, connect } = await setUp();
    const tokenSeen = await connect();
    const first = await tokenSeen();
    writeFileSync(path('config'), text.replace('/realm', '/other'));
    clock.step(60_000);
    expect(await tokenSeen()).toBe(first);
  });

  it.each([
    [/refused \(HTTP 400 invalid_grant\); log in again$/, { 'refresh-token': 'secret-revoked' }],
    [/it needs refresh-token/, { 'refresh-token': undefined }],
    [/not trusted; set the kubeconfig's idp-certificate-authority/, { 'idp-certificate-authority-data': undefined }],
    [/must use https/, { 'idp-issuer-url': 'http://issuer.test' }],
  ])('fails in one line with no secret: %s', async (message, fields) => {
    const error = await (await setUp({ fields })).connect().catch((reason) => reason);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
    expect(error.message).not.toMatch(/secret|\n/);
  });
});
