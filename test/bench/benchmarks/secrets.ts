import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ControlPlane } from '../../cluster/harness/control-plane.ts';
import { range } from '../cluster/layout.ts';
import { Contender } from '../measure/contender.ts';
import { progress } from '../report/progress.ts';
import { table } from '../report/table.ts';
import type { Settings } from '../settings.ts';

const TYPES = `
import { children, defineActor, defineKind, serviceKind } from 'kube-troupe';
const secrets = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets' };
const type = (name, more) => defineActor({ name, subject: serviceKind, desired: () => ({}), ...more });
const reading = (more) => ({ inputs: ({ named }) => ({ secret: named(defineKind({ ...secrets, ...more })) }) });
export default [
  type('without'),
  type('owned', { owns: { secrets: children(defineKind(secrets)) } }),
  type('selected', reading({ labelSelector: 'wanted' })),
  type('metadata', reading({ metadataOnly: true })),
  type('whole', reading()),
];`;
const USES = {
  without: 'has nothing to do with Secrets',
  owned: 'only owns Secrets',
  selected: 'reads them with a `labelSelector`',
  metadata: 'reads them `metadataOnly`',
  whole: 'reads them all, whole',
};

/** What Secrets that are none of a type's business cost it. */
export async function secrets({ scale, baseline }: Settings, report: (table: string) => void): Promise<void> {
  progress.task('secrets');
  const plane = await ControlPlane.start();
  try {
    const [count, data] = [Math.ceil(100 * scale), { value: Buffer.alloc(400_000, 'x').toString('base64') }];
    for (const n of range(count)) await plane.api.create('secrets', 'default', { metadata: { name: `s${n}` }, data });
    const file = join(plane.dir, 'types.js');
    writeFileSync(file, TYPES);
    const builds = baseline ? [undefined, baseline] : [undefined];
    const rows = [];
    for (const [name, use] of Object.entries(USES)) {
      const peaks = [];
      for (const executable of builds) {
        const options = { kubeconfig: plane.kubeconfig, controllers: [name], flags: [`--actor=${file}`], executable };
        const troupe = Contender.troupe(options);
        await troupe.cachesComplete();
        peaks.push(troupe.peakMiB);
        await troupe.stop();
      }
      rows.push([use, ...peaks]);
    }
    const columns = ['A type that', ...builds.map((build) => (build ? 'Baseline' : 'Peak MiB'))];
    report(table(`${count} unrelated Secrets of 400 kB`, columns, rows));
  } finally {
    await plane.stop();
  }
}
