import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';

const require = createRequire(import.meta.url);
const built = (name: string) => (): string =>
  join(dirname(require.resolve('kube-troupe/package.json')), 'dist', 'inspector', name);

const SCRIPT = 'text/javascript; charset=utf-8';

/** Every file that the page uses, by its path. */
export const ASSETS: ReadonlyMap<string, { readonly type: string; file(): string }> = new Map([
  ['/', { type: 'text/html; charset=utf-8', file: built('index.html') }],
  ['/assets/page.js', { type: SCRIPT, file: built('page.js') }],
  ['/assets/page.css', { type: 'text/css; charset=utf-8', file: built('page.css') }],
  ['/assets/icon.svg', { type: 'image/svg+xml', file: built('icon.svg') }],
  ['/assets/elk.js', { type: SCRIPT, file: () => require.resolve('elkjs/lib/elk-worker.min.js') }],
]);

/** Streams it from the disk, so that the controller holds none of it. */
export async function sendAsset(request: IncomingMessage, response: ServerResponse, path: string): Promise<void> {
  const asset = ASSETS.get(path);
  if (!asset) throw new Error(`there is no asset ${path}`);
  const file = asset.file();
  const { size, ctimeMs } = await stat(file);
  const headers = { etag: `"${size}-${ctimeMs}"`, 'cache-control': 'private, no-cache' };
  if (request.headers['if-none-match'] === headers.etag) return void response.writeHead(304, headers).end();
  response.writeHead(200, { ...headers, 'content-type': asset.type });
  await pipeline(createReadStream(file), response).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  });
}
