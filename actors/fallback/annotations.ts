import { parseDuration, type Service } from 'kube-troupe';
import { DEFAULT_HOLD_SECONDS } from '../service/hold.ts';

export const FALLBACK_ANNOTATION = 'kube-troupe.dev/fallback';
export const HOLD_ANNOTATION = 'kube-troupe.dev/fallback-hold';

const LONGEST_HOLD_MS = 24 * 3_600_000;

export function fallbackNameOf({ metadata }: Service): string | undefined {
  return metadata.annotations?.[FALLBACK_ANNOTATION]?.trim();
}

/** Undefined if the annotation is no duration from 0 to 24 hours. */
export function holdMsOf({ metadata }: Service): number | undefined {
  const ms = parseDuration(metadata.annotations?.[HOLD_ANNOTATION]?.trim() ?? `${DEFAULT_HOLD_SECONDS}s`);
  return ms !== undefined && ms >= 0 && ms <= LONGEST_HOLD_MS ? ms : undefined;
}
