import { join } from 'node:path';
import { buildSync } from 'esbuild';

/** Makes one file of a source tree's simulator, which runs faster than its modules. It needs `node_modules` above it. */
export function bundleSimulator(root: string, outfile: string): void {
  const entryPoints = [join(root, 'test/simulation/main.ts')];
  buildSync({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm', packages: 'external' });
}
