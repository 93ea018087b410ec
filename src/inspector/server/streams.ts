import type { ServerResponse } from 'node:http';
import { asError } from '../../base/as-error.ts';
import { sendText } from '../../observe/server/send-text.ts';
import { type Clock, sleep, systemClock } from '../../base/clock.ts';

import { HEARTBEAT_MS } from '../heartbeat.ts';

/** Makes one viewer's next frame. Each frame is whole, so any may be left out. */
export type Feed = () => Promise<object>;

export const MAX_VIEWERS = 16;
/** A viewer that has taken nothing for this long gives up its place. */
export const STALL_MS = 60_000;

/** A viewer's frames may take one part in this many of a core. Where they would take more, they come less often. */
const SHARE = 1000;
const INTERVAL = { shortestMs: 500, longestMs: 3000 } as const;
/** However dear frames are, they never take more than one part in this many. */
const WORST_SHARE = 25;

/** The first frame runs cold code, and any one may be interrupted, so the cheaper of the last two counts as usual. */
export function frameInterval(costMs: number, costBeforeMs: number, thrifty: boolean): number {
  const usualMs = Math.min(costMs, costBeforeMs);
  const fair = Math.min(INTERVAL.longestMs, Math.max(INTERVAL.shortestMs, thrifty ? usualMs * SHARE : 0));
  return Math.max(fair, costMs * WORST_SHARE);
}

/** Server-sent events, with a comment as a heartbeat between frames. At most one frame waits for a viewer: until it has left, no other is even made. */
export class Streams {
  readonly #clock: Clock;
  readonly #thrifty: boolean;
  #viewers = 0;

  /** Where `thrifty` is false, as in the demo, liveliness comes first. */
  constructor(thrifty: boolean, clock: Clock = systemClock) {
    this.#thrifty = thrifty;
    this.#clock = clock;
  }

  /** Resolves when the viewer has gone. */
  async open(response: ServerResponse, feed: Feed): Promise<void> {
    if (response.destroyed) return;
    if (this.#viewers >= MAX_VIEWERS)
      return sendText(response, 503, `the inspector serves ${MAX_VIEWERS} viewers at most`);
    response.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store',
      'x-accel-buffering': 'no',
    });
    if (response.req.method === 'HEAD') return void response.end();
    const gone = new AbortController();
    response.once('close', () => gone.abort());
    this.#viewers++;
    try {
      await this.#serve(response, feed, gone.signal);
    } finally {
      this.#viewers--;
      response.destroy();
    }
  }

  async #serve(response: ServerResponse, feed: Feed, gone: AbortSignal): Promise<void> {
    const clock = this.#clock;
    let sentAt = clock.monotonic();
    let [costMs, costBeforeMs, dueAt, made] = [0, 0, sentAt, 0];
    while (!gone.aborted && clock.monotonic() - sentAt < STALL_MS) {
      const taken = response.writableLength === 0;
      if (taken && clock.monotonic() < dueAt) response.write(':\n\n');
      else if (taken) {
        const startedAt = clock.monotonic();
        const frame = await feed().catch((thrown: unknown) => ({ fault: asError(thrown).message }));
        response.write(`data: ${JSON.stringify(frame)}\n\n`);
        sentAt = clock.monotonic();
        [costMs, costBeforeMs] = [sentAt - startedAt, costMs];
        // The first frame pays for cold code and caches, and may say that more is being read.
        dueAt =
          sentAt +
          Math.min(made++ === 0 ? HEARTBEAT_MS : STALL_MS / 2, frameInterval(costMs, costBeforeMs, this.#thrifty));
      }
      const waitMs = dueAt - clock.monotonic();
      await sleep(clock, waitMs > 0 ? Math.min(HEARTBEAT_MS, Math.ceil(waitMs) + 1) : INTERVAL.shortestMs, gone);
    }
  }
}
