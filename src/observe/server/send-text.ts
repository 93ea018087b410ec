import type { ServerResponse } from 'node:http';

/** A client that has stopped reading would keep the whole text in memory. */
const STALL_MS = 30_000;

/** Ends the response with text that no browser takes for a page, and no cache keeps. */
export function sendText(
  response: ServerResponse,
  status: number,
  text: string,
  type = 'text/plain; charset=utf-8',
): void {
  response.setTimeout(STALL_MS, () => response.destroy());
  response.writeHead(status, {
    'content-type': type,
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  });
  response.end(text.endsWith('\n') ? text : `${text}\n`);
}
