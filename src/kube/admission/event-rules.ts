import type { WireEvent } from './wire-objects.ts';
import type { KindRules } from './kind-rules.ts';
import { integer, objectReference, objectWith, string, struct, text, time, unlessZero } from './shape.ts';

/** For Events in the older style, which has no eventTime. */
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
    count: unlessZero(integer),
    firstTimestamp: time,
    lastTimestamp: time,
    reportingComponent: string,
  }),
  validate(errors, { metadata, involvedObject: { namespace } = {} }) {
    if ((namespace ?? 'default') === metadata.namespace) return;
    errors.invalid('involvedObject.namespace', namespace ?? '', 'does not match event.namespace');
  },
};
