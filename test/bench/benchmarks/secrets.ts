import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ControlPlane } from '../../cluster/harness/control-plane.ts';
import { range } from '../cluster/layout.ts';
import { Contender } from '../measure/contender.ts';
import { median } from '../measure/statistics.ts';
import { progress } from '../report/progress.ts';
import { table } from '../report/table.ts';
import type { Settings } from '../settings.ts';

const moduleOf = (declaration: string): string => `
import { children, defineActor, defineKind, serviceKind } from 'kube-troupe';
const secrets = (more) => defineKind({ apiVersion: 'v1', kind: 'Secret', plural: 'secrets', ...more });
export default defineActor({ name: 'keeper', subject: serviceKind, desired: () => ({}), ${declaration} });`;
const reading = (more: string): string => `inputs: ({ named }) => ({ secret: named(secrets({ ${more} })) })`;
const USES = {
  'has nothing to do with Secrets': '',
  'only owns Secrets': 'owns: { secrets: children(secrets()) }',
  'reads them with a `labelSelector`': reading("labelSelector: 'wanted'"),
  'reads them `metadataOnly`': reading('metadataOnly: true'),
  'reads them all, whole': reading(''),
};

/** What Secrets that are none of a type's business cost it. */
export async function secrets({ scale, baseline, repeats }: Settings, report: (table: string) => void): Promise<void> {
  progress.task('secrets');
  const plane = await ControlPlane.start();
  try {
    const [count, data] = [Math.ceil(100 * scale), { value: Buffer.alloc(400_000, 'x').toString('base64') }];
    for (const n of range(count)) await plane.api.create('secrets', 'default', { metadata: { name: `s${n}` }, data });
    const file = join(plane.dir, 'types.js');
    const builds = baseline ? [undefined, baseline] : [undefined];
    const rows = [];
    for (const [use, declaration] of Object.entries(USES)) {
      writeFileSync(file, moduleOf(declaration));
      const peaks = [];
      for (const executable of builds) {
        const options = {
          kubeconfig: plane.kubeconfig,
          controllers: ['keeper'],
          flags: [`--actor=${file}`],
          executable,
        };
        const runs = [];
        while (runs.length < repeats) {
          const troupe = Contender.troupe(options);
          await troupe.cachesComplete();
          runs.push(troupe.peakMiB);
          await troupe.stop();
        }
        peaks.push(median(runs));
      }
      rows.push([use, ...peaks]);
    }
    const columns = ['A type that', ...builds.map((build) => (build ? 'Baseline' : 'Peak MiB'))];
    report(table(`${count} unrelated Secrets of 400 kB`, columns, rows));
  } finally {
    await plane.stop();
  }
}
