// The inspector's page, as files for dist/inspector/.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';

const SOURCE = 'src/inspector/page';

/** Laying out takes longer than all the rest, so the result is kept for as long as the code that made it is the same. */
async function preparedLayouts(root) {
  const entry = `import * as actors from './actors/index.ts';
    import leader from './actors/examples/leader.ts';
    import { preparedLayouts } from './src/inspector/chart/prepared-layouts.ts';
    const types = [...Object.values(actors).flatMap((make) => make()), leader];
    console.log(JSON.stringify(await preparedLayouts(types)));`;
  const options = {
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    write: false,
    logLevel: 'warning',
  };
  const [{ text }] = (await build({ stdin: { contents: entry, resolveDir: root }, ...options })).outputFiles;
  const elk = fs.readFileSync(join(root, 'node_modules/elkjs/package.json'));
  const folder = join(root, 'node_modules/.cache/kube-troupe');
  const kept = join(folder, `layouts-${createHash('sha256').update(text).update(elk).digest('hex')}.json`);
  if (!fs.existsSync(kept)) {
    const draft = join(folder, `${process.pid}.mjs`);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(draft, text);
    fs.writeFileSync(draft, (await promisify(execFile)(process.execPath, [draft])).stdout);
    fs.renameSync(draft, kept);
  }
  return fs.readFileSync(kept, 'utf8');
}

export async function buildPage(root) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['main.tsx', 'page.css'].map((file) => ({ in: `${SOURCE}/${file}`, out: 'page' })),
    outdir: 'inspector',
    bundle: true,
    minify: true,
    format: 'esm',
    // The page takes only elkjs's small client. The layout engine is served from the installed package.
    external: ['web-worker'],
    define: { PREPARED_LAYOUTS: await preparedLayouts(root) },
    metafile: true,
    write: false,
    logLevel: 'warning',
  });
  const copies = ['icon.svg', 'index.html'].map((path) => ({
    path,
    text: fs.readFileSync(join(root, SOURCE, path), 'utf8'),
  }));
  const files = [...outputFiles, ...copies].map(({ path, text }) => ({
    name: join('inspector', basename(path)),
    text,
  }));
  return { files, inputs: metafile.inputs };
}
