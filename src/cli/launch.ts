// dist/troupe.js. It imports nothing else up front, as finding and compiling modules is much of a start.
import { runPrecompiled } from './precompiled.ts';

/** From the build: the commands that have a script, each with its name, as JSON. */
declare const PRECOMPILED: string;

const [command = '', ...flags] = process.argv.slice(2);
// A user's types must share kube-troupe and xstate with the runtime, and a script has its own copies.
const hasOwnTypes = flags.some((flag) => flag.startsWith('--actor'));
const script = new Map<string, string>(JSON.parse(PRECOMPILED)).get(command);

if (script && !hasOwnTypes) runPrecompiled(new URL(script, import.meta.url));
else await import('./main.ts');
