import type { WireEvent } from './wire-objects.ts';
import { QUALIFIED_NAME } from './field-errors.ts';
import type { KindRules } from './kind-rules.ts';
import { integer, microTime, objectReference, objectWith, string, struct, text, time, unlessZero } from './shape.ts';

const MAX_MESSAGE_BYTES = 1024;

export const eventRules: KindRules<WireEvent> = {
  apiVersion: 'v1',
  kind: 'Event',
  plural: 'events',
  namespaced: true,
  createsOnUpdate: true,
  nameFormat: { fits: (name) => !/[/%]|^\.\.?$/.test(name), rule: 'may not be "." or "..", or contain "/" or "%"' },
  selectableFields: ['reason', 'type', 'reportingComponent'].concat(
    ['apiVersion', 'kind', 'namespace', 'name', 'uid', 'resourceVersion', 'fieldPath'].map(
      (f) => `involvedObject.${f}`,
    ),
  ),
  shape: objectWith({
    involvedObject: objectReference,
    source: struct({ component: text, host: text }),
    type: text,
    reason: text,
    message: text,
    action: text,
    count: unlessZero(integer),
    firstTimestamp: time,
    lastTimestamp: time,
    eventTime: microTime,
    reportingComponent: string,
    reportingInstance: string,
  }),
  prepare: (event) => ({
    ...event,
    involvedObject: event.involvedObject ?? {},
    source: event.source ?? {},
    firstTimestamp: event.firstTimestamp ?? null,
    lastTimestamp: event.lastTimestamp ?? null,
    eventTime: event.eventTime ?? null,
    reportingComponent: event.reportingComponent ?? '',
    reportingInstance: event.reportingInstance ?? '',
  }),
  validate(errors, event) {
    const { namespace } = event.metadata;
    const involved = event.involvedObject?.namespace;
    // An eventTime marks the newer style, which is free in its namespace and strict about the rest.
    const placed = event.eventTime
      ? involved || namespace === 'default' || namespace === 'kube-system'
      : (involved ?? 'default') === namespace;
    if (!placed) errors.invalid('involvedObject.namespace', involved ?? '', 'does not match event.namespace');
    if (!event.eventTime) return;
    for (const field of ['reportingComponent', 'reportingInstance', 'action', 'reason'] as const) {
      if (!event[field]) errors.required(field);
    }
    errors.format('reportingComponent', event.reportingComponent, QUALIFIED_NAME);
    if (Buffer.byteLength(event.message ?? '') > MAX_MESSAGE_BYTES) {
      errors.invalid('message', '', `can have at most ${MAX_MESSAGE_BYTES} characters`);
    }
  },
};
