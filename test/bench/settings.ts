import type { SHAPES } from './cluster/layout.ts';
import type { ContenderName } from './measure/heat.ts';

export const TYPES = { endpointslice: ['endpointslice'], all: ['endpointslice', 'mirroring', 'endpoints'] };

/** Of a dump. */
export const FORMATS = { json: 'JSON', yaml: 'YAML' };

/** What the command line asks for. */
export interface Settings {
  shapes: (keyof typeof SHAPES)[];
  contenders: ContenderName[];
  types: (keyof typeof TYPES)[];
  formats: (keyof typeof FORMATS)[];
  /** Another build's dist/troupe.js. */
  baseline?: string;
  repeats: number;
  scale: number;
  changes: number;
  /** An absolute path. */
  out: string;
  /** Gives the path for each of troupe's CPU profiles. */
  profile?: () => string;
}
