import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { recapReporter } from './test/recap-reporter.ts';

const source = (file: string): string => fileURLToPath(new URL(`./src/${file}`, import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^kube-troupe$/, replacement: source('index.ts') },
      { find: /^kube-troupe\/(.+)$/, replacement: source('$1.ts') },
    ],
  },
  test: {
    reporters: ['default', recapReporter],
    // Time-outs only catch hangs: no test measures speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Many files mostly wait for a server, so there is no need to keep a core free.
    maxWorkers: '100%',
    // Concurrent scenarios mostly wait for a controller.
    maxConcurrency: 12,
    projects: [
      { extends: true, test: { name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/cluster/**'] } },
      {
        extends: true,
        test: { name: 'cluster', include: ['test/cluster/**/*.test.ts'], globalSetup: 'test/cluster/global-setup.ts' },
      },
    ],
  },
});
