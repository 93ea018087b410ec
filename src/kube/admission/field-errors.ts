import { isDnsLabel, isDnsSubdomain, isLabelKey, isLabelValue, LABEL_NAME_RULE } from '../../base/label-selector.ts';
import { parseIp } from '../../base/ip.ts';
import type { Labels } from '../kind.ts';
import { sameJson } from '../../base/json.ts';
import type { StatusCause } from './status-error.ts';

/** A rule for a piece of text, and the words for a breach of it. */
export interface Format {
  readonly fits: (text: string) => boolean;
  readonly rule: string;
}

export const DNS_SUBDOMAIN: Format = {
  fits: isDnsSubdomain,
  rule: 'must be at most 253 characters: parts of lower-case letters, digits and inner "-", joined by "."',
};
export const DNS_LABEL: Format = {
  fits: isDnsLabel,
  rule: 'must be at most 63 lower-case letters, digits and inner "-"',
};
export const PORT_NAME: Format = {
  fits: (text) => text.length <= 15 && DNS_LABEL.fits(text) && /[a-z]/.test(text) && !text.includes('--'),
  rule: 'must be at most 15 lower-case letters, digits and single inner "-", with at least one letter',
};
export const QUALIFIED_NAME: Format = {
  fits: isLabelKey,
  rule: `must be an optional DNS prefix and "/", then ${LABEL_NAME_RULE}`,
};
export const LABEL_VALUE: Format = { fits: isLabelValue, rule: `must be empty or ${LABEL_NAME_RULE}` };
export const IP: Format = { fits: (text) => parseIp(text) !== undefined, rule: 'must be a valid IP address' };
export const NOT_ROUTABLE = 'may not be unspecified, loopback, link-local or link-local multicast';

/** Collects the causes of a 422. A check of a value passes over one that is absent, unless it says otherwise. */
export class FieldErrors {
  readonly causes: StatusCause[] = [];

  required(field: string, why?: string): void {
    this.#add('FieldValueRequired', field, why ? `Required value: ${why}` : 'Required value');
  }

  invalid(field: string, value: unknown, why: string): void {
    this.#add('FieldValueInvalid', field, `Invalid value: ${JSON.stringify(value ?? null)}: ${why}`);
  }

  forbidden(field: string, why: string): void {
    this.#add('FieldValueForbidden', field, `Forbidden: ${why}`);
  }

  tooLong(field: string, limit: number): void {
    this.#add('FieldValueTooLong', field, `Too long: may not be more than ${limit} bytes`);
  }

  /** Returns whether the list is short enough. */
  atMost(field: string, list: readonly unknown[], limit: number): boolean {
    if (list.length <= limit) return true;
    this.#add('FieldValueTooMany', field, `Too many: ${list.length}: must have at most ${limit} items`);
    return false;
  }

  /** Adds the value to `seen`. */
  unique(field: string, value: string, seen: Set<string>): void {
    if (seen.has(value)) this.#add('FieldValueDuplicate', field, `Duplicate value: ${JSON.stringify(value)}`);
    seen.add(value);
  }

  oneOf(field: string, value: string | undefined, supported: readonly string[]): void {
    if (value === undefined || supported.includes(value)) return;
    const choices = `supported values: ${supported.map((each) => `"${each}"`).join(', ')}`;
    this.#add('FieldValueNotSupported', field, `Unsupported value: ${JSON.stringify(value)}: ${choices}`);
  }

  format(field: string, value: string | undefined, { fits, rule }: Format): void {
    if (value !== undefined && !fits(value)) this.invalid(field, value, rule);
  }

  immutable(field: string, value: unknown, old: unknown): void {
    if (!sameJson(value, old)) this.invalid(field, value, 'field is immutable');
  }

  labels(field: string, labels: Labels = {}): void {
    for (const [key, value] of Object.entries(labels)) {
      this.format(field, key, QUALIFIED_NAME);
      this.format(field, value, LABEL_VALUE);
    }
  }

  /** An absent number counts as 0. */
  portNumber(field: string, port = 0): void {
    if (port < 1 || port > 65535) this.invalid(field, port, 'must be between 1 and 65535, inclusive');
  }

  /** The fields that every kind of port has. */
  protocols(field: string, port: { readonly protocol?: string; readonly appProtocol?: string }): void {
    this.oneOf(`${field}.protocol`, port.protocol, ['SCTP', 'TCP', 'UDP']);
    this.format(`${field}.appProtocol`, port.appProtocol, QUALIFIED_NAME);
  }

  #add(reason: string, field: string, message: string): void {
    this.causes.push({ reason, message, field });
  }
}
