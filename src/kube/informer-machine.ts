import { type AnyActorRef, type AnyStateMachine, assign, fromPromise, setup } from 'xstate';
import { type Backoff, backoffDelay } from '../base/backoff.ts';
import { ApiError } from './api-error.ts';
import type { Reflector, Tell } from './reflector.ts';
import { asError } from '../base/as-error.ts';

export interface InformerStatus {
  /** What the server last answered, so `retrying` lasts from a failure until a request succeeds. */
  readonly phase: 'listing' | 'watching' | 'retrying' | 'stopped';
  /** The first list is complete. It stays true. */
  readonly synced: boolean;
  /** The failure, while `retrying`. A repeat with the same message is no change of status. */
  readonly error?: Error;
}

export interface InformerContext extends InformerStatus {
  readonly reflector: Reflector;
  /** The next list may come from the server's cache. */
  readonly cached: boolean;
  /** Requests in a row that were of no use. */
  readonly failures: number;
}

type Step = { readonly type: string; readonly error?: unknown; readonly output?: unknown };
type Request = InformerContext & { readonly tell: Tell };

const RECONNECT: Backoff = { firstMs: 200, maxMs: 10_000 };

const refusalIn = ({ error }: Step): ApiError | undefined => (error instanceof ApiError ? error : undefined);
const input = ({ context, self }: { context: InformerContext; self: AnyActorRef }): Request => ({
  ...context,
  tell: (type) => self.send({ type }),
});

/** An informer's chart. It hears of requests, never of objects. */
export const informerMachine: AnyStateMachine = setup({
  types: { context: {} as InformerContext, input: {} as InformerContext, events: {} as Step },
  actors: {
    list: fromPromise<void, Request>(({ input, signal }) => input.reflector.list(input.cached, input.tell, signal)),
    watch: fromPromise<boolean, Request>(({ input, signal }) => input.reflector.watch(input.tell, signal)),
    checkHistory: fromPromise<void, Request>(({ input, signal }) => input.reflector.checkHistory(signal)),
  },
  actions: {
    reportListing: assign({ phase: 'listing', error: undefined }),
    reportSynced: assign({ synced: true }),
    reportWatching: assign({ phase: 'watching', error: undefined }),
    reportStopped: assign({ phase: 'stopped', error: undefined }),
    reportFailure: assign({ phase: 'retrying', error: ({ event }) => asError(event.error) }),
    hear: ({ context }) => context.reflector.hear(),
    bypassCache: assign({ cached: false }),
    countFailure: assign({ failures: ({ context }) => context.failures + 1 }),
    resetBackoff: assign({ failures: 0 }),
  },
  guards: {
    healthy: ({ event }) => event.output === true,
    // Outliving the server's history is routine, and so no failure to report.
    expired: ({ event }) => refusalIn(event)?.status === 410,
    // For a kind that may be absent, asking again and again stands in for a watch.
    unserved: ({ context, event }) =>
      refusalIn(event)?.status === 404 && context.reflector.options.store.kind.emptyIfUnserved === true,
    canResume: ({ context }) => context.reflector.position !== '',
    confirmed: ({ context }) => context.reflector.confirmed,
  },
  delays: {
    quietPeriod: 5000,
    backoff: ({ context: { failures, reflector }, event }) =>
      (refusalIn(event)?.retryAfterMs ?? 0) + backoffDelay(RECONNECT, failures, reflector.options.random),
  },
}).createMachine({
  id: 'informer',
  context: ({ input }) => input,
  initial: 'stopped',
  states: {
    stopped: { entry: 'reportStopped', on: { start: { target: 'running', actions: 'reportListing' } } },
    running: {
      entry: 'resetBackoff',
      on: { stop: 'stopped', relist: { target: 'running', reenter: true } },
      initial: 'listing',
      states: {
        listing: {
          description: 'It fills the store page by page, then drops what the list lacks.',
          exit: 'bypassCache',
          on: { answered: { actions: 'reportListing' } },
          invoke: {
            src: 'list',
            input,
            onDone: { target: 'watching', actions: 'reportSynced' },
            onError: [
              { guard: 'unserved', target: 'retrying', actions: ['hear', 'reportSynced', 'reportWatching'] },
              { target: 'retrying', actions: 'reportFailure' },
            ],
          },
        },
        watching: {
          on: { progressed: { actions: 'resetBackoff' } },
          invoke: {
            src: 'watch',
            input,
            onDone: [{ guard: 'healthy', target: 'watching', reenter: true }, { target: 'retrying' }],
            onError: [
              { guard: 'expired', target: 'retrying', actions: 'reportListing' },
              { target: 'retrying', actions: 'reportFailure' },
            ],
          },
          initial: 'opening',
          states: {
            opening: { on: { answered: { target: 'quiet', actions: 'reportWatching' } } },
            quiet: {
              description: 'A server accepts a watch from a version that it has not reached, and then sends nothing.',
              always: { guard: 'confirmed', target: 'open' },
              after: { quietPeriod: [{ guard: 'confirmed', target: 'open' }, { target: 'checking' }] },
            },
            checking: {
              description: "If the server's version has gone back, it lists again.",
              invoke: { src: 'checkHistory', input, onDone: 'open' },
            },
            open: { description: 'Each change goes straight to the store.' },
          },
        },
        retrying: {
          description: 'It waits, longer each time, and never gives up.',
          entry: 'countFailure',
          after: { backoff: [{ guard: 'canResume', target: 'watching' }, { target: 'listing' }] },
        },
      },
    },
  },
});
