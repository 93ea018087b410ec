import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { asError } from '../base/as-error.ts';
import { InputError } from '../base/input-error.ts';
import { isDnsLabel } from '../base/label-selector.ts';
import { printable } from '../base/printable.ts';
import { resolveElection } from '../kube/election/election-options.ts';
import { defaultLeaseName } from '../own-lease.ts';
import { checkTypes } from '../runtime/root/check-types.ts';
import { loadOwnTypes } from './choose-types.ts';
import { namespacesFlag } from './flags/cluster-flags.ts';
import { addFlags, flag, listFlag, readFlags, type ValueType } from './flags/flag.ts';
import { namespaceName, text } from './flags/value-types.ts';
import { bundle } from './operator/bundle.ts';
import { chartValues, DOCKERFILE, manifests, type Operator } from './operator/manifests.ts';
import { toYaml } from './to-yaml.ts';
import { writeOutput } from './standard-output.ts';

const MARK = 'Written by "troupe build", which replaces it each time.';

const imageName: ValueType<{ repository: string; tag?: string }> = {
  placeholder: 'image',
  expected: 'an image such as registry.example.com/team/name, with or without a tag',
  parse(given) {
    const [, repository, tag] =
      /^((?:[a-z\d][a-z\d.-]*:\d+\/)?[a-z\d][a-z\d._/-]*)(?::(\w[\w.-]*))?$/.exec(given) ?? [];
    return repository ? { repository, tag } : undefined;
  },
};

const flags = {
  sources: listFlag('--actor', text('file or package'), 'bundle the actor types that it exports; repeatable'),
  out: flag('--out', text('folder'), 'where to write the files', 'out'),
  name: flag('--name', text('name'), "of the Deployment, its ServiceAccount and its Lease (default: the first type's)"),
  image: flag('--image', imageName, "what the Deployment runs (default: the name; the tag is the bundle's hash)"),
  home: flag('--install-namespace', namespaceName, 'run in this existing namespace (default: a new one, NAME-system)'),
  namespaces: namespacesFlag,
};

export function define(command: Command): void {
  addFlags(command, flags);
  command.action(async () => {
    const { sources, out, image: given, home, namespaces, ...options } = readFlags(command, flags);
    const types = (await loadOwnTypes(sources)).map(({ type }) => type);
    if (!types[0]) throw new InputError('give --actor, with the file whose types are to be built');
    checkTypes(types);
    const { name = types[0].name } = options;
    const namespace = home ?? `${name}-system`;
    if (!isDnsLabel(name) || !isDnsLabel(namespace) || (!home && namespace.startsWith('kube-'))) {
      throw new InputError(
        `an operator cannot be named "${name}": give --name, with at most 56 lower-case letters, digits and inner dashes, and no "kube" in front`,
      );
    }
    resolveElection({ name });

    const script = await bundle(sources, defaultLeaseName(types));
    const hash = createHash('sha256').update(script).digest('hex').slice(0, 12);
    const image = { repository: given?.repository ?? name, tag: given?.tag ?? `sha-${hash}` };
    const operator: Operator = { name, namespace, ownsNamespace: !home, image, types, namespaces };
    writeAll(out, {
      'operator.mjs': `// ${MARK}\n${script}`,
      Dockerfile: `# ${MARK}\n${DOCKERFILE}`,
      'deploy.yaml': `# ${MARK}\n${toYaml(manifests(operator))}`,
      'values.yaml': `# ${MARK}\n# For kube-troupe's Helm chart, in place of deploy.yaml.\n${toYaml([chartValues(operator)])}`,
    });
    writeOutput(nextSteps(out, `${image.repository}:${image.tag}`, given !== undefined));
  });
}

/** Replaces only what an earlier build wrote. */
function writeAll(folder: string, files: Readonly<Record<string, string>>): void {
  try {
    const paths = Object.keys(files).map((name) => join(folder, name));
    const foreign = paths.find((path) => existsSync(path) && !readFileSync(path, 'utf8').slice(0, 200).includes(MARK));
    if (foreign) throw new Error(`${foreign} was not written by "troupe build"; move it, or give another --out`);
    mkdirSync(folder, { recursive: true });
    for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  } catch (cause) {
    throw new InputError(`cannot write to ${folder}: ${asError(cause).message}`, { cause });
  }
}

function nextSteps(out: string, image: string, isPushed: boolean): string {
  const path = (file = ''): string => {
    const joined = printable(join(out, file));
    return /^[\w./-]+$/.test(joined) ? joined : `'${joined.replaceAll("'", "'\\''")}'`;
  };
  const delivery = isPushed ? ` && docker push ${image}` : '   (load it into the cluster, or give --image)';
  return `Wrote operator.mjs, Dockerfile, deploy.yaml and values.yaml to ${path()}.

  its image     docker build -t ${image} ${path()}${delivery}
  deploy it     kubectl apply -f ${path('deploy.yaml')}
  or run here   node ${path('operator.mjs')}
`;
}
