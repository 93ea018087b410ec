import type { Clock } from '../../base/clock.ts';
import type { Stored } from '../../kube/admission/wire-objects.ts';
import { type ApiRequest, flag, wholeNumber } from './api-request.ts';
import type { ReplyStream } from './reply-stream.ts';
import { objectFilter } from './object-filter.ts';
import { StatusError } from '../../kube/admission/status-error.ts';
import { type Storage, stamped } from './storage.ts';
import type { Change } from './table.ts';

const BOOKMARK_INTERVAL_MS = 60_000;
const LAST_BOOKMARK_LEAD_MS = 2000;

export interface WatchContext {
  readonly storage: Storage;
  readonly clock: Clock;
  /** Turns an object into the form that the client asked for. */
  readonly present: (object: Stored) => object;
}

/** Writes a watch's events to the stream until that is over. Throws, before any event, if the request is bad. */
export function streamWatch(request: ApiRequest, stream: ReplyStream, { storage, clock, present }: WatchContext): void {
  const { table, namespace, query } = request;
  const fits = objectFilter(request);
  const from = wholeNumber(query, 'resourceVersion') ?? 0;
  const timeoutMs = (wholeNumber(query, 'timeoutSeconds') || Infinity) * 1000;

  // An object that enters or leaves the selection is added or deleted, as far as this watch can tell.
  const report = ({ version, before, after }: Change): void => {
    if (version <= from) return;
    const wasIn = before !== undefined && fits(before);
    if (after && fits(after)) stream.write({ type: wasIn ? 'MODIFIED' : 'ADDED', object: present(after) });
    else if (wasIn) stream.write({ type: 'DELETED', object: present(stamped(before, version)) });
  };
  try {
    if (from > 0) table.changesAfter(from).forEach(report);
    else for (const after of table.list(namespace)) report({ version: storage.version, before: undefined, after });
  } catch (error) {
    if (!(error instanceof StatusError)) throw error;
    stream.write({ type: 'ERROR', object: error });
    stream.end();
    return;
  }
  table.watchers.add(report);

  const bookmarks = flag(query, 'allowWatchBookmarks');
  let timer: unknown;
  const wait = (leftMs: number): void => {
    const untilBookmark = Math.min(BOOKMARK_INTERVAL_MS, leftMs - LAST_BOOKMARK_LEAD_MS);
    if (bookmarks && untilBookmark > 0) timer = clock.setTimeout(() => bookmark(leftMs - untilBookmark), untilBookmark);
    else if (leftMs < Infinity) timer = clock.setTimeout(() => stream.end(), leftMs);
  };
  const bookmark = (leftMs: number): void => {
    const { kind, apiVersion } = table.rules;
    const metadata = { resourceVersion: String(storage.version) };
    if (storage.version >= from) stream.write({ type: 'BOOKMARK', object: { kind, apiVersion, metadata } });
    wait(leftMs);
  };
  wait(timeoutMs);
  stream.whenOver(() => {
    table.watchers.delete(report);
    clock.clearTimeout(timer);
  });
}
