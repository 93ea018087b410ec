import { createHash } from 'node:crypto';
import { isRecord } from '../../base/json.ts';
import { pathTo } from '../../kube/admission/schema-node.ts';
import { itemKeyIn } from '../../kube/managed-fields.ts';
import { itemKeys, type KeysAt } from './lists.ts';
import type { Json } from './values.ts';

/**
 * The fields that were set, without their values, as stored on a child. A map is a tree of its keys, and a keyed list
 * has each item's key and fields. A digest stands for any other list, and for what there was no room to spell out.
 * The first release stored a digest for every list.
 */
export type FieldSet = 0 | string | readonly Item[] | { readonly [key: string]: FieldSet };
export type Item = readonly [key: Json, fields: FieldSet];

export interface MergeRules {
  readonly keysAt: KeysAt;
  /** Paths that are set at creation only. */
  readonly initial: readonly string[];
}

export function fieldSetOf(value: unknown, rules: MergeRules, path = ''): FieldSet {
  if (Array.isArray(value)) {
    const keys = value.length === 0 ? [] : itemKeys(value, rules.keysAt(path));
    return keys?.map((key, at) => [key, fieldSetOf(value[at], rules, path)] as const) ?? digestOf(value);
  }
  if (!isRecord(value)) return 0;
  const keys = Object.keys(value).filter((key) => !rules.initial.includes(pathTo(path, key)));
  return Object.fromEntries(keys.sort().map((key) => [key, fieldSetOf(value[key], rules, pathTo(path, key))]));
}

/** It changes when a field comes or goes, but not with a value, or with the number of a list's like items. */
export function digestOf(value: unknown): string {
  const outlines = Array.isArray(value) ? value.map(outlineOf) : [outlineOf(value)];
  const distinct = new Set(outlines.map((outline) => JSON.stringify(outline)));
  const text = JSON.stringify(distinct.size > 1 ? outlines : [...distinct]);
  return createHash('sha256').update(text).digest('base64url').slice(0, 8);
}

function outlineOf(value: unknown): FieldSet {
  if (!isRecord(value)) return Array.isArray(value) ? digestOf(value) : 0;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, outlineOf(value[key])]));
}

/** The same from a `fieldsV1` of managedFields. */
export function fromFieldsV1(fields: unknown): FieldSet {
  const entries = Object.entries(isRecord(fields) ? fields : {});
  const items = entries.flatMap(([name, inner]): Item[] => {
    const key = itemKeyIn(name);
    return key ? [[key, fromFieldsV1(inner)]] : [];
  });
  if (items.length > 0 || entries.length === 0) return items.length > 0 ? items : 0;
  const named = entries.filter(([name]) => name.startsWith('f:'));
  return Object.fromEntries(named.map(([name, inner]) => [name.slice(2), fromFieldsV1(inner)]));
}

/** The keys of its lists, by path, for an object that has lost its managedFields. */
export function listKeysIn(set: FieldSet | undefined, path = ''): [string, readonly string[]][] {
  const inItems = itemsIn(set).flatMap(([key, inner]): [string, readonly string[]][] => [
    [path, Object.keys(key)],
    ...listKeysIn(inner, path),
  ]);
  return [...inItems, ...Object.entries(fieldsIn(set)).flatMap(([key, inner]) => listKeysIn(inner, pathTo(path, key)))];
}

/** These two pass over what makes no sense, as anyone may edit an annotation. */
export function itemsIn(set: FieldSet | undefined): Item[] {
  return Array.isArray(set) ? set.filter((item) => Array.isArray(item) && isRecord(item[0])) : [];
}

export function fieldsIn(set: FieldSet | undefined): Readonly<Record<string, FieldSet>> {
  return isRecord(set) ? (set as Record<string, FieldSet>) : {};
}
