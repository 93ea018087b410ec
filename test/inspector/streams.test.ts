import { Writable } from 'node:stream';
import { expect, test } from 'vitest';
import { sleep } from '../../src/base/clock.ts';
import { frameInterval, MAX_VIEWERS, STALL_MS, Streams } from '../../src/inspector/server/streams.ts';
import { VirtualClock } from '../../src/sim/virtual-clock.ts';

/** A response whose peer reads only when told to. */
function viewer(streams: Streams, feed?: () => Promise<object>) {
  const seen = { status: 0, made: 0, frames: [] as string[], read: () => {} };
  const response = new Writable({
    write(chunk, _, done) {
      seen.frames.push(String(chunk));
      seen.read = done;
    },
  });
  Object.assign(response, { req: { method: 'GET' }, setTimeout() {}, writeHead: (status) => (seen.status = status) });
  const ended = streams.open(response as never, feed ?? (async () => ({ n: ++seen.made })));
  return { seen, response, ended };
}

test('no frame is made or queued for a stalled viewer, which then goes on with the present', async () => {
  const clock = new VirtualClock();
  const { seen, response } = viewer(new Streams(true, clock));
  await clock.advance(STALL_MS / 2);
  expect([seen.made, response.writableLength]).toEqual([1, 'data: {"n":1}\n\n'.length]);
  seen.read();
  await clock.advance(500);
  expect(seen.frames).toEqual(['data: {"n":1}\n\n', 'data: {"n":2}\n\n']);
});

test('viewers are limited, and one that leaves or stays stalled frees its place', async () => {
  const clock = new VirtualClock();
  const streams = new Streams(true, clock);
  const viewers = Array.from({ length: MAX_VIEWERS }, () => viewer(streams));
  expect(viewer(streams).seen.status).toBe(503);
  viewers[0].response.destroy();
  await viewers[0].ended;
  expect(viewer(streams).seen.status).toBe(200);
  await clock.advance(STALL_MS + 1000);
  expect(viewers.every(({ response }) => response.destroyed)).toBe(true);
  expect(viewer(streams).seen.status).toBe(200);
});

test('a view that throws tells the viewer why', async () => {
  const clock = new VirtualClock();
  const { seen } = viewer(new Streams(true, clock), () => Promise.reject(new Error('boom')));
  await clock.flush();
  expect(seen.frames).toEqual(['data: {"fault":"boom"}\n\n']);
});

test('between rare frames, a heartbeat comes each second', async () => {
  const clock = new VirtualClock();
  const { seen } = viewer(new Streams(true, clock), () => sleep(clock, 400).then(() => ({})));
  for (let ms = 0; ms < 5500; ms += 100) {
    const { read } = seen;
    seen.read = () => {};
    read();
    await clock.advance(100);
  }
  expect(seen.frames).toEqual(['data: {}\n\n', 'data: {}\n\n', ':\n\n', ':\n\n', ':\n\n']);
});

test('dearer frames come less often', () => {
  expect([0.2, 2, 20, 400].map((ms) => frameInterval(ms, ms, true))).toEqual([500, 2000, 3000, 10_000]);
  expect([10, 400].map((ms) => frameInterval(ms, 0.2, true))).toEqual([500, 10_000]);
  expect(frameInterval(10, 10, false)).toBe(500);
});
