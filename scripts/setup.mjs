// Brings a checkout up to date for `npm start` and `npm test`: installs if the lock file changed, then builds.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
// Standard output is left to the command that follows.
const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  run('npm ci --include=dev --ignore-scripts --no-audit --no-fund');
}
await import('./build.mjs');
