import type { Command } from 'commander';

export interface CommandEntry {
  readonly summary: string;
  /** Only the command that is asked for is loaded. `define` adds its arguments, flags and action. */
  load(): Promise<{ define(command: Command): void }>;
}

/** In the order of `troupe --help`. */
export const COMMANDS: Readonly<Record<string, CommandEntry>> = {
  check: { summary: 'Find every broken Service, with its cause and cure', load: () => import('./check.ts') },
  run: { summary: 'Run the controllers against a cluster', load: () => import('./run.ts') },
  explain: { summary: 'Say why each Pod is or is not an endpoint of a Service', load: () => import('./explain.ts') },
  plan: { summary: 'Show the writes that the controllers would make', load: () => import('./plan.ts') },
  demo: { summary: 'Run them on a simulated cluster, with no setup', load: () => import('./demo.ts') },
  chart: { summary: "Print an actor type's statechart", load: () => import('./chart.ts') },
  new: { summary: 'Write a working actor type and its test', load: () => import('./new.ts') },
  build: { summary: 'Bundle your types as an operator, with its deployment', load: () => import('./build.ts') },
  rbac: { summary: 'Print the least RBAC that a run with these flags needs', load: () => import('./rbac.ts') },
  crds: { summary: "Print the CustomResourceDefinitions of the types' kinds", load: () => import('./crds.ts') },
  uninstall: { summary: 'Show what troupe leaves in a cluster, and remove it', load: () => import('./uninstall.ts') },
};
