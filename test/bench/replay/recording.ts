import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ControlPlane } from '../../cluster/harness/control-plane.ts';
import { cutStencils, type Stencils } from '../cluster/stencil.ts';
import { progress } from '../report/progress.ts';

/** What the replaying server takes from a real one: its objects' bytes, and its throw-away certificate. */
export interface Recording {
  stencils: Stencils;
  cert: string;
  key: string;
}

export async function record(): Promise<Recording> {
  progress.step('recording objects from a real API server');
  const plane = await ControlPlane.start();
  try {
    const key = readFileSync(join(plane.dir, 'apiserver.key'), 'utf8');
    return { stencils: await cutStencils(plane.api), cert: plane.ca, key };
  } finally {
    await plane.stop();
  }
}
