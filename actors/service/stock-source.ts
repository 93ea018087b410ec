import { type DesiredScope, podSelectorOf, type Service } from 'kube-troupe';
import type { SourceEvent } from './machine.ts';

export const SELECTOR_ANNOTATION = 'kube-troupe.dev/selector';

export interface StockOptions {
  /** Default: 20. */
  readonly concurrency?: number;
  /** How long changes to Pods are collected before a write. Default: 0. */
  readonly batchPeriodMs?: number;
  /** Delete what a Service leaves when it loses its selector or becomes an ExternalName. Default: false. */
  readonly pruneLeftovers?: boolean;
}

export interface Leftover {
  readonly noun: 'EndpointSlices' | 'Endpoints';
  readonly prune: boolean;
  /** Why it must not be pruned. */
  readonly keptBecause?: string;
}

/**
 * Tells the `source` region where the objects of a stock-compatible type stand. People rely on leftovers staying, so
 * they are frozen, with one Warning Event, and deleted only where that was asked for.
 */
export function tellStockSource(
  { subject, send, event }: Pick<DesiredScope<Service>, 'subject' | 'send' | 'event'>,
  leftover: Leftover | undefined,
): void {
  const change = changeOf(subject, leftover);
  if (!send(change) || change !== 'selectorLost' || !leftover) return;
  const { noun, keptBecause = 'Delete them, or run with --prune-leftovers' } = leftover;
  const message = `The Service no longer selects Pods, but its ${noun} stay, and no Pod joins them. ${keptBecause}`;
  event('Warning', `Leftover${noun}`, message);
}

function changeOf(service: Service, leftover: Leftover | undefined): SourceEvent {
  const { metadata, spec } = service;
  if (podSelectorOf(service)) return 'selectorSet';
  if (!leftover) return 'letGo';
  // The selector type removes them, once its own slices are there.
  if (metadata.annotations?.[SELECTOR_ANNOTATION] !== undefined && spec.type !== 'ExternalName')
    return 'successorNamed';
  return leftover.prune && !leftover.keptBecause ? 'letGo' : 'selectorLost';
}
