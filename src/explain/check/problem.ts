import type { Metadata } from '../../kube/kind.ts';
import type { Finding, Severity } from '../../runtime/explanation.ts';
import { IGNORE_ANNOTATION } from '../kinds/check-kind.ts';
import { naturalOrder } from '../wording.ts';

/** A finding, and what it is about. The texts hold cluster data, unescaped. */
export interface Problem extends Finding {
  readonly severity: Severity;
  /** Absent if it is about the input as a whole. */
  readonly object?: { readonly kind: string; readonly namespace: string; readonly name: string };
  /** The `namespace/name` of the Service that it concerns, if any. */
  readonly service?: string;
  readonly file?: string;
  readonly line?: number;
  /** Those in which it was found, if its file is a part of others too. */
  readonly environments?: readonly string[];
}

/** The worst first. */
export const SEVERITIES: readonly Severity[] = ['error', 'warning', 'info'];

/** The findings as problems of an object, less those that its annotation, or its Service's, silences. */
export function about(kind: string, metadata: Metadata, findings: readonly Finding[], service?: Metadata): Problem[] {
  if (findings.length === 0) return [];
  const ignored = [metadata, service].flatMap((each) => each?.annotations?.[IGNORE_ANNOTATION]?.split(/[\s,]+/) ?? []);
  return findings
    .filter(({ reason }) => !ignored.includes(reason))
    .map(({ severity = 'info', reason, message, cure }) => ({
      severity,
      reason,
      message,
      ...(cure && { cure }),
      object: { kind, namespace: metadata.namespace, name: metadata.name },
      ...(service && { service: `${service.namespace}/${service.name}` }),
    }));
}

export function worstFirst(problems: readonly Problem[]): Problem[] {
  const rank = ({ severity }: Problem): number => SEVERITIES.indexOf(severity);
  const key = ({ service, object }: Problem): string => service ?? `${object?.namespace}/${object?.name}`;
  return problems.toSorted((a, b) => rank(a) - rank(b) || (key(a) === key(b) ? 0 : naturalOrder(key(a), key(b))));
}
