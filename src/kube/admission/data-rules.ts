import { sameJson } from '../../base/json.ts';
import type { WireData } from './wire-objects.ts';
import type { Format } from './field-errors.ts';
import type { KindRules } from './kind-rules.ts';
import { boolean, mapOf, objectWith, string } from './shape.ts';
import { withEncodedData } from '../is-secret.ts';

const DATA_KEY: Format = {
  fits: (key) => /^(?!\.$|\.\.)[\w.-]{1,253}$/.test(key),
  rule: 'must be letters, digits, "-", "_" or "."',
};

export const configMapRules: KindRules<WireData> = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  namespaced: true,
  fields: ['data', 'binaryData', 'immutable'],
  shape: objectWith({ data: mapOf(string), immutable: boolean }),
  validate(errors, object, old) {
    for (const key of Object.keys(object.data ?? {})) errors.format(`data[${key}]`, key, DATA_KEY);
    for (const field of old?.immutable ? (['immutable', 'data'] as const) : []) {
      if (!sameJson(object[field], old?.[field])) errors.forbidden(field, 'field is immutable when `immutable` is set');
    }
  },
};

export const secretRules: KindRules<WireData> = {
  ...configMapRules,
  kind: 'Secret',
  plural: 'secrets',
  selectableFields: ['type'],
  fields: ['data', 'stringData', 'type', 'immutable'],
  shape: objectWith({ data: mapOf(string), stringData: mapOf(string), immutable: boolean }),
  prepare: (secret) => ({ type: 'Opaque', ...withEncodedData(secret) }),
};
