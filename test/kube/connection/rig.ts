// What the connection tests share. Everything is undone when the test that made it ends.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { connect } from '../../../src/kube/connection/connect.ts';
import { systemClock } from '../../../src/base/clock.ts';

export const base64 = (text) => Buffer.from(text).toString('base64');

/** A scratch folder holding these files; objects are written as JSON. Gives a function from name to path. */
export function folder(files = {}) {
  const root = mkdtempSync(join(tmpdir(), 'kube-troupe-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(root, name), isRaw ? content : JSON.stringify(content), { mode: 0o700 });
  }
  return (name = '') => join(root, name);
}

export function kubeconfig(cluster, user = {}, name = 'test') {
  return {
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster }],
    users: [{ name, user }],
  };
}

/** A certificate and its key: self-signed, unless there is a `signer`. */
export function certificate(name, { days = 2, altNames = 'IP:127.0.0.1', isAuthority = false, signer } = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'kube-troupe-'));
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd, encoding: 'utf8', stdio: 'pipe' });
  try {
    writeFileSync(join(cwd, 'extensions'), isAuthority ? 'basicConstraints=CA:TRUE' : `subjectAltName=${altNames}`);
    if (signer) writeFileSync(join(cwd, 'signer'), signer.cert + signer.key);
    openssl('ecparam -genkey -name prime256v1 -noout -out key');
    openssl(`req -new -key key -subj /CN=${name} -out request`);
    const signing = signer ? '-CA signer -set_serial 1' : '-signkey key';
    const cert = openssl(`x509 -req -in request ${signing} -days ${days} -extfile extensions`);
    return { cert, key: readFileSync(join(cwd, 'key'), 'utf8') };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** A root, an intermediate and a leaf, and the pair that a server presents. */
export function chain(altNames) {
  const root = certificate('root', { isAuthority: true });
  const intermediate = certificate('intermediate', { isAuthority: true, signer: root });
  const leaf = certificate('leaf', { altNames, signer: intermediate });
  return { root, intermediate, leaf, pair: { cert: leaf.cert + intermediate.cert, key: leaf.key } };
}

/** Listens on loopback and keeps the sockets that came in. */
export async function listen(server, port = 0) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const stop = async () => {
    for (const socket of sockets) socket.destroy();
    await new Promise((resolve) => server.close(resolve));
  };
  onTestFinished(stop);
  return { port: server.address().port, sockets, stop };
}

/** Connects with nothing of this machine's environment. */
export async function open(file, options = {}) {
  const { transport } = await connect({ kubeconfig: file, env: {}, ...options });
  onTestFinished(() => transport.close());
  const start = (path = '/', rest = {}) => transport.send({ method: 'GET', path, accept: 'application/json', ...rest });
  const call = async (path, rest) => {
    const response = await start(path, rest);
    const chunks = [];
    await response.read((chunk) => chunks.push(chunk));
    const text = Buffer.concat(chunks).toString();
    return { status: response.status, text, json: () => JSON.parse(text) };
  };
  return { transport, start, call };
}

/** A clock that moves only when told to. Timers set during a move wait for the next. */
export function steppedClock() {
  const timers = new Set();
  let now = Date.parse('2030-01-01T00:00:00Z');
  return {
    ...systemClock,
    timers,
    now: () => now,
    setTimeout(callback, ms) {
      const timer = { callback, at: now + ms };
      timers.add(timer);
      return timer;
    },
    clearTimeout: (timer) => void timers.delete(timer),
    step(ms) {
      now += ms;
      for (const timer of timers) if (timer.at <= now && timers.delete(timer)) timer.callback();
    },
  };
}

/** The `exec` stanza of a plugin that logs each run to the file `runs` and prints the file `status` as its status. */
export function plugin(status, fields = {}) {
  const source = `
    const { appendFileSync, readFileSync } = require('node:fs');
    const info = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
    appendFileSync(__dirname + '/runs', JSON.stringify({ info, greeting: process.env.GREETING }) + '\\n');
    console.log(JSON.stringify({ ...info, status: JSON.parse(readFileSync(__dirname + '/status')) }));`;
  const path = folder({ 'plugin.cjs': source, status });
  const apiVersion = 'client.authentication.k8s.io/v1';
  return {
    exec: { apiVersion, command: process.execPath, args: [path('plugin.cjs')], interactiveMode: 'Never', ...fields },
    issue: (next) => writeFileSync(path('status'), JSON.stringify(next)),
    runs: () => JSON.parse(`[${readFileSync(path('runs'), 'utf8').trim().replaceAll('\n', ',')}]`),
  };
}
