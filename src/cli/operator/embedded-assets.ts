import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { sendAsset } from '../../inspector/server/assets.ts';

/** By path. The content is gzipped, in base 64. */
export type PackedAssets = readonly (readonly [path: string, asset: { type: string; content: string }])[];

/** Stands in for the inspector's assets.ts in a bundle, which has no files beside it. */
export function embeddedAssets(packed: PackedAssets): { ASSETS: Map<string, object>; sendAsset: typeof sendAsset } {
  const assets = new Map(packed);
  return {
    ASSETS: assets,
    async sendAsset(_request, response, path) {
      const asset = assets.get(path);
      if (!asset) throw new Error(`there is no asset ${path}`);
      const body = await promisify(gunzip)(Buffer.from(asset.content, 'base64'));
      response.writeHead(200, { 'content-type': asset.type, 'cache-control': 'private, no-cache' }).end(body);
    },
  };
}
