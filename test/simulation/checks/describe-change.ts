import { type Json, MANAGED_BY } from '../../oracle/snapshot.ts';

/** A line for the trace: a slice by its content, anything else by the fields that differ. */
export function describeChange(before: Json, after: Json, version: number): string {
  const { kind, metadata } = after ?? before;
  const head = `v${version} ${kind} ${metadata.namespace ? `${metadata.namespace}/` : ''}${metadata.name}`;
  if (!after) return `${head} is gone`;
  if (kind === 'Event') return `${head} ${after.reason}`;
  if (kind === 'Lease') return `${head} held by ${after.spec?.holderIdentity || 'nobody'}`;
  if (kind === 'EndpointSlice') {
    const ports = (after.ports ?? []).map(({ port }) => port);
    const endpoints = (after.endpoints ?? []).map(
      ({ addresses, conditions, hints }) =>
        `${conditions?.ready === false ? '!' : ''}${addresses[0]}${hints?.forZones ? `>${hints.forZones[0].name}` : ''}`,
    );
    const manager = `${metadata.labels?.[MANAGED_BY]?.split(/[-.]/)[0]}${metadata.deletionTimestamp ? ' (terminating)' : ''}`;
    return `${head} by ${manager} ports [${ports.join()}] [${endpoints.join(' ')}]`;
  }
  const { labels, annotations, finalizers, deletionTimestamp } = metadata;
  const fields = {
    labels,
    annotations,
    finalizers,
    deletionTimestamp,
    subsets: after.subsets,
    ...after.spec,
    ...after.status,
  };
  const old = before && { ...before.metadata, subsets: before.subsets, ...before.spec, ...before.status };
  const changed = Object.keys({ ...fields, ...before?.spec }).flatMap((key) => {
    const text = JSON.stringify(fields[key]);
    return text === JSON.stringify(old?.[key]) ? [] : [`${key}=${text}`];
  });
  return `${head}${before ? '' : ' is new:'} ${changed.join(' ')}`;
}
