// The commands whose start matters, each as one script with its bytecode. src/cli/precompiled.ts runs them.
import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

const COMMANDS = ['run', 'check'];

/** Leaves out what the launcher never asks of this script: the other commands, and the loading of users' types. */
const only = (command) => ({
  name: 'only-one-command',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/.*\.ts$/ }, ({ path, importer, kind }) => {
      const isOtherCommand = basename(importer) === 'commands.ts' && path !== `./${command}.ts`;
      const isLeftOut = kind === 'dynamic-import' && (isOtherCommand || path.endsWith('/load-actors.ts'));
      return isLeftOut ? { external: true } : undefined;
    });
  },
});

/** The script is read as Latin-1, which halves its memory. esbuild escapes all but comments and regular expressions. */
const toAscii = (text) =>
  text.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Of every function, where V8 would compile only the outermost. It accepts them only under the flags in force at the end. */
function bytecodeOf(text, filename) {
  setFlagsFromString('--no-lazy');
  const script = new Script(text, { filename });
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

async function precompile(root, command) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['src/cli/main.ts'],
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    external: ['socks'],
    plugins: [only(command)],
    banner: { js: '(function (require, scriptUrl) {' },
    footer: { js: '})' },
    define: { 'import.meta.url': 'scriptUrl' },
    supported: { 'dynamic-import': false },
    metafile: true,
    write: false,
    logLevel: 'warning',
  });
  const text = toAscii(outputFiles[0].text);
  // V8 checks only the length of the source that bytecode was made from.
  const name = `${command}-${createHash('sha256').update(text).digest('hex').slice(0, 16)}.script`;
  const bytecode = {
    name: `${name}.${process.version}-${process.platform}-${process.arch}.bin`,
    text: bytecodeOf(text, name),
  };
  return { command, name, files: [{ name, text }, bytecode], inputs: metafile.inputs };
}

export async function buildPrecompiled(root) {
  const scripts = await Promise.all(COMMANDS.map((command) => precompile(root, command)));
  return {
    names: scripts.map(({ command, name }) => [command, name]),
    files: scripts.flatMap(({ files }) => files),
    inputs: Object.assign({}, ...scripts.map(({ inputs }) => inputs)),
  };
}
