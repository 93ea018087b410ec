import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Api, type Json } from './api.ts';
import { type Binaries, findBinaries, HOW_TO_GET_BINARIES } from './binaries.ts';
import { Credentials, type User } from './credentials.ts';
import { freePort } from './free-port.ts';
import { ifOrphaned } from './if-orphaned.ts';
import { Program } from './program.ts';
import { Stock, type StockOptions } from './stock.ts';
import { Troupe } from './troupe.ts';

export interface ControlPlaneOptions {
  /** Keeps a log for `audit()`. Default false. */
  audit?: boolean;
  /** Turned on besides the default ones, such as OwnerReferencesPermissionEnforcement. */
  admissionPlugins?: string[];
  /** More kube-apiserver flags. */
  args?: string[];
}

/** One answered request. `resource` and the names are empty where they do not apply. */
export interface AuditEntry {
  user: string;
  verb: string;
  resource: string;
  namespace: string;
  name: string;
  uri: string;
  code: number;
}

const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [{ level: 'None', users: ['system:apiserver', 'admin'] }, { level: 'Metadata' }],
};

/** etcd and kube-apiserver on loopback, and whatever is started against them. */
export class ControlPlane {
  readonly dir = mkdtempSync(join(tmpdir(), 'kube-troupe-'));
  readonly credentials = new Credentials(this.dir);
  readonly token = this.credentials.tokens.admin;
  url = '';
  /** PEM. */
  ca = '';
  kubeconfig = '';
  api!: Api;
  #etcdUrl = '';
  #apiServer?: Program;
  #files = 0;
  readonly #programs: Program[] = [];
  readonly #releaseDir = ifOrphaned('sh', '-c', 'sleep 1; rm -rf "$0"', this.dir);

  private constructor(
    readonly binaries: Binaries,
    private readonly options: ControlPlaneOptions,
  ) {}

  static async start(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
    const binaries = findBinaries();
    if (!binaries) throw new Error(`No control-plane binaries: ${HOW_TO_GET_BINARIES}.`);
    for (let attempt = 1; ; attempt++) {
      const plane = new ControlPlane(binaries, options);
      try {
        await plane.#start();
        return plane;
      } catch (error) {
        await plane.stop();
        // Another test file may have chosen the same free port.
        if (attempt === 3 || !String(error).includes('address already in use')) throw error;
      }
    }
  }

  /** Writes a kubeconfig for a known user, or with this `user` stanza, and gives its path. */
  kubeconfigFor(user: User | object, cluster: object = {}): string {
    const authority = Buffer.from(this.ca).toString('base64');
    return this.#write('kubeconfig', {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'test',
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      clusters: [{ name: 'test', cluster: { server: this.url, 'certificate-authority-data': authority, ...cluster } }],
      users: [{ name: 'test', user: typeof user === 'string' ? { token: this.credentials.tokens[user] } : user }],
    });
  }

  /** Runs kubectl as the admin and gives its stdout. A last argument `{ input }` is its stdin. */
  async kubectl(...args: (string | { input: string })[]): Promise<string> {
    const words = args.filter((arg) => typeof arg === 'string');
    const kubectl = this.startKubectl(words, args.find((arg) => typeof arg === 'object')?.input);
    if ((await kubectl.exited) !== 0) throw new Error(`kubectl ${words.join(' ')} failed: ${kubectl.stderr}`);
    return kubectl.stdout;
  }

  /** For commands that keep running, such as `proxy`. */
  startKubectl(args: string[], input?: string): Program {
    const flags = [`--kubeconfig=${this.kubeconfig}`, `--cache-dir=${join(this.dir, 'kubectl')}`];
    return this.#own(new Program(this.binaries.kubectl, [...flags, ...args], { input }));
  }

  /** Starts kube-controller-manager as the user `stock`. It does not wait for its caches. */
  async startStock(options: StockOptions = {}): Promise<Stock> {
    const place = { kubeconfig: this.kubeconfigFor('stock'), certDir: join(this.dir, 'stock'), port: await freePort() };
    return this.#own(new Stock(this.binaries['kube-controller-manager'], place, options));
  }

  /** Starts `troupe ...args`, as the user `troupe` unless `args` name a kubeconfig, and waits until it listens. */
  async startTroupe(args: string[], env?: NodeJS.ProcessEnv): Promise<Troupe> {
    const given = (flag: string) => args.some((arg) => arg.startsWith(flag));
    const kubeconfig = given('--kubeconfig') ? [] : ['--kubeconfig', this.kubeconfigFor('troupe')];
    const listen = given('--listen') ? [] : ['--listen', '127.0.0.1:0'];
    const troupe = this.#own(new Troupe([...args, ...kubeconfig, ...listen], env));
    await troupe.until(() => troupe.url);
    return troupe;
  }

  /** The requests of everyone but `admin`. An entry may trail its reply by a moment; a watch is logged as it starts. */
  audit(): AuditEntry[] {
    const lines = readFileSync(join(this.dir, 'audit.log'), 'utf8').split('\n').slice(0, -1);
    return lines
      .map((line): Json => JSON.parse(line))
      .filter(({ verb, stage }) => verb !== 'watch' || stage === 'ResponseStarted')
      .map(({ user, verb, objectRef, requestURI, responseStatus }) => ({
        user: user.username,
        verb,
        resource: objectRef?.resource ?? '',
        namespace: objectRef?.namespace ?? '',
        name: objectRef?.name ?? '',
        uri: requestURI,
        code: responseStatus?.code,
      }));
  }

  /** The entries of `audit()` in which this user tried to change something, refused attempts included. */
  writesBy(user: User): AuditEntry[] {
    return this.audit().filter((entry) => entry.user === user && !['get', 'list', 'watch'].includes(entry.verb));
  }

  /** Kills the API server, runs `whileDown`, and starts it again with the same address, certificate and data. */
  async restartApiServer(whileDown?: () => unknown): Promise<void> {
    await this.#apiServer?.kill();
    await whileDown?.();
    await this.#startApiServer();
  }

  /** Discards etcd's history. The watch cache has its own: for a sure 410, restart or pass `--watch-cache=false`. */
  async compact(): Promise<void> {
    const { header } = await this.callEtcd('kv/put', { key: btoa('compaction-marker') });
    await this.callEtcd('kv/compaction', { revision: header.revision, physical: true });
  }

  /** A call of etcd's JSON gateway, such as `kv/txn`. */
  async callEtcd(method: string, body: object): Promise<Json> {
    const response = await fetch(`${this.#etcdUrl}/v3/${method}`, { method: 'POST', body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`etcd refused ${method}: ${await response.text()}`);
    return response.json();
  }

  /** Kills everything that was started through this object and removes its files. */
  async stop(): Promise<void> {
    this.api?.close();
    await Promise.all(this.#programs.map((program) => program.kill()));
    await rm(this.dir, { recursive: true, force: true });
    this.#releaseDir();
  }

  async #start(): Promise<void> {
    const loopback = async (scheme: string) => `${scheme}://127.0.0.1:${await freePort()}`;
    const peerUrl = await loopback('http');
    this.#etcdUrl = await loopback('http');
    this.url = await loopback('https');
    const etcd = this.#own(
      new Program(this.binaries.etcd, [
        `--data-dir=${join(this.dir, 'etcd')}`,
        `--listen-client-urls=${this.#etcdUrl}`,
        `--advertise-client-urls=${this.#etcdUrl}`,
        `--listen-peer-urls=${peerUrl}`,
        `--initial-advertise-peer-urls=${peerUrl}`,
        `--initial-cluster=default=${peerUrl}`,
        `--quota-backend-bytes=${8 * 2 ** 30}`,
        '--unsafe-no-fsync',
      ]),
    );
    await etcd.until(() => this.callEtcd('maintenance/status', {}));
    await this.#startApiServer();
    this.kubeconfig = this.kubeconfigFor('admin');
  }

  async #startApiServer(): Promise<void> {
    const { audit, admissionPlugins = [], args = [] } = this.options;
    const auditFlags = [
      `--audit-policy-file=${this.#write('audit-policy', AUDIT_POLICY)}`,
      `--audit-log-path=${join(this.dir, 'audit.log')}`,
      '--audit-log-maxsize=10000',
    ];
    const server = this.#own(
      new Program(this.binaries['kube-apiserver'], [
        `--etcd-servers=${this.#etcdUrl}`,
        `--cert-dir=${this.dir}`,
        `--secure-port=${new URL(this.url).port}`,
        '--bind-address=127.0.0.1',
        '--advertise-address=127.0.0.1',
        '--endpoint-reconciler-type=none',
        '--authorization-mode=RBAC',
        '--service-cluster-ip-range=10.96.0.0/16,fd00:96::/112',
        '--disable-admission-plugins=ServiceAccount',
        ...admissionPlugins.map((plugin) => `--enable-admission-plugins=${plugin}`),
        ...this.credentials.apiServerFlags,
        ...(audit ? auditFlags : []),
        ...args,
      ]),
    );
    this.#apiServer = server;
    await server.until(async () => {
      this.ca = readFileSync(join(this.dir, 'apiserver.crt'), 'utf8');
      // The client reads `ca` at each connection, so a half-written certificate only costs one attempt.
      this.api ??= new Api(this);
      await this.api.request('GET', '/readyz');
      await this.api.get('services', 'default', 'kubernetes');
    }, 110_000);
  }

  #write(stem: string, content: object): string {
    const path = join(this.dir, `${stem}-${++this.#files}.json`);
    writeFileSync(path, JSON.stringify(content), { mode: 0o600 });
    return path;
  }

  #own<T extends Program>(program: T): T {
    this.#programs.push(program);
    return program;
  }
}
