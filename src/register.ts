// `node --import kube-troupe/register` runs TypeScript as `--actor` does, for tests and embedding programs.
import { registerHooks } from './cli/modules/register-hooks.ts';

await registerHooks();
