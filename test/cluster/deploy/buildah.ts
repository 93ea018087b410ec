import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { provideNode } from '../harness/binaries.ts';
import { Program } from '../harness/program.ts';

const npmSetting = (name: string): string => execFileSync('npm', ['config', 'get', name], { encoding: 'utf8' }).trim();

/** The id of the container's own process, to which buildah passes no SIGTERM on. */
export function entrypointOf({ pid }: { pid?: number }): number {
  const child = Number(spawnSync('pgrep', ['--oldest', '--parent', String(pid)], { encoding: 'utf8' }).stdout);
  return child ? entrypointOf({ pid: child }) : Number(pid);
}

/** Builds and runs images with no container engine and no registry, in a store of its own. */
export class Buildah {
  readonly dir = mkdtempSync(join(tmpdir(), 'kube-troupe-images-'));
  readonly #programs: Program[] = [];

  /**
   * Makes what a Dockerfile's NODE_IMAGE names: that very release of Node with npm, and this machine's sh, env and C
   * library. It has nothing else, so a build that needs more of the real base fails here.
   */
  async standInFor(dockerfile: string): Promise<void> {
    const [, name, release] =
      /^ARG NODE_IMAGE=(node:(\d+\.\d+\.\d+)-slim)$/m.exec(readFileSync(dockerfile, 'utf8')) ?? [];
    if (!name || !release) throw new Error(`${dockerfile} does not pin a release of Node`);
    const node = provideNode(release);
    const container = await this.#call('from', 'scratch');
    const root = await this.#call('mount', container);
    execFileSync('cp', ['-a', 'bin', 'lib', this.#folder(root, 'usr/local')], { cwd: node });
    const programs = ['/bin/sh', '/usr/bin/env'];
    const libraries = execFileSync('ldd', [...programs, join(node, 'bin/node')], { encoding: 'utf8' });
    for (const file of new Set([...programs, ...(libraries.match(/(?<=\s)\/\S+(?= \()/g) ?? [])])) {
      if (!file.startsWith(node)) cpSync(file, join(root, file), { dereference: true });
    }
    writeFileSync(join(this.#folder(root, 'etc'), 'passwd'), 'root:x:0:0::/root:/bin/sh\n');
    chmodSync(this.#folder(root, 'tmp'), 0o1777);
    await this.#call('config', '--env=PATH=/usr/local/bin:/usr/bin:/bin', container);
    await this.#call('commit', '--rm', container, name);
  }

  /** npm takes its packages from this machine's cache, which `npm ci` has filled. */
  async build(image: string, dockerfile: string, context: string): Promise<void> {
    const npmrc = join(this.dir, 'npmrc');
    writeFileSync(npmrc, `offline=true\nregistry=${npmSetting('registry')}\n`);
    const volumes = [`--volume=${npmrc}:/root/.npmrc`, `--volume=${npmSetting('cache')}:/root/.npm`];
    await this.#call('build', '--pull-never', ...volumes, '--file', dockerfile, '--tag', image, context);
  }

  /** Starts the image's entrypoint as its user. As in a Pod, `args` take the place of its CMD, and /tmp is read-only. */
  async start(image: string, pod: { args?: string[]; env?: object; volumes: object }): Promise<Program> {
    const { Entrypoint, Cmd } = JSON.parse(await this.#call('inspect', '--type=image', image)).OCIv1.config;
    const volumes = { '/tmp': this.#folder(this.dir, 'empty'), ...pod.volumes };
    return this.#start([
      'run',
      '--cap-drop=ALL',
      ...Object.entries(pod.env ?? {}).map(([name, value]) => `--env=${name}=${value}`),
      ...Object.entries(volumes).map(([inside, outside]) => `--volume=${outside}:${inside}:ro`),
      await this.#call('from', '--pull-never', image),
      '--',
      ...Entrypoint,
      ...(pod.args ?? Cmd),
    ]);
  }

  async remove(): Promise<void> {
    await Promise.all(this.#programs.map((program) => program.kill()));
    rmSync(this.dir, { recursive: true, force: true });
  }

  #start(args: string[]): Program {
    const store = [`--root=${join(this.dir, 'store')}`, `--runroot=${join(this.dir, 'run')}`, '--storage-driver=vfs'];
    const program = new Program('buildah', [...store, ...args], { env: { BUILDAH_ISOLATION: 'chroot' } });
    this.#programs.push(program);
    return program;
  }

  async #call(...args: string[]): Promise<string> {
    const buildah = this.#start(args);
    if ((await buildah.exited) !== 0) throw new Error(`buildah ${args[0]} failed:\n${buildah.stdout}${buildah.stderr}`);
    return buildah.stdout.trim();
  }

  #folder(...parts: string[]): string {
    mkdirSync(join(...parts), { recursive: true });
    return join(...parts);
  }
}
