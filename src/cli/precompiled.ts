// An import of these would also load all that they export lazily.
const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { Script } = process.getBuiltinModule('node:vm');

/**
 * Runs a script of scripts/build-precompiled.mjs. Its bytecode is used only by the Node that made it, and lies beside it,
 * so whoever could forge the one could edit the other. Nothing is written.
 */
export function runPrecompiled(script: URL): void {
  const bytecode = new URL(`${script.href}.${process.version}-${process.platform}-${process.arch}.bin`);
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const compiled = new Script(readFileSync(script, 'latin1'), { filename: script.href, cachedData });
  compiled.runInThisContext()(createRequire(script), script.href);
}
