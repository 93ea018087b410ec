// The pieces that the CRDs' schemas share. Every list and string has a bound, which the cost of CEL rules needs.
import type { Schema } from 'kube-troupe';

/** From best to worst. */
export const HEALTHS = ['Passing', 'Warning', 'Critical', 'Maintenance'] as const;
export const PROTOCOLS = ['TCP', 'HTTP', 'HTTP2', 'GRPC'] as const;
/** For one DNS name. Beyond this many, the lowest count. */
export const MOST_IPS = 32;
/** ServiceEndpoints lists this many, the first by name. */
export const MOST_LISTED = 250;

type Rule = readonly [rule: string, message: string, fieldPath?: string];

export const text = (maxLength: number, more?: Schema): Schema => ({ type: 'string', maxLength, ...more });
export const oneOf = (values: readonly string[], more?: Schema): Schema => ({ type: 'string', enum: values, ...more });
export const integer = (minimum: number, maximum: number, more?: Schema): Schema => ({
  type: 'integer',
  minimum,
  maximum,
  ...more,
});
export const list = (items: Schema, maxItems: number, more?: Schema): Schema => ({
  type: 'array',
  items,
  maxItems,
  ...more,
});
export const flag = (description: string): Schema => ({ type: 'boolean', description });

export function object(properties: Record<string, Schema>, required: readonly string[] = [], more?: Schema): Schema {
  return { type: 'object', properties, ...(required.length > 0 && { required }), ...more };
}

export function rules(...all: Rule[]): Schema {
  return { 'x-kubernetes-validations': all.map(([rule, message, fieldPath]) => ({ rule, message, fieldPath })) };
}

const LABEL = '[a-z0-9]([a-z0-9_-]{0,62}[a-z0-9])?';
const LIKE_AN_IP = '^([0-9.]+$|[0-9a-fA-F.]*:)';
const PORT_NAME = '^([0-9]+-?)*[a-z](-?[a-z0-9])*$';
const PORT_NAME_RULE = '1 to 15 lower-case letters, digits and single inner dashes, with at least one letter';
const LABEL_VALUE = '^([A-Za-z0-9]([A-Za-z0-9_.-]*[A-Za-z0-9])?)?$';
const MOST_PORTS = 32;
const MOST_ADDRESSES = 8;

export const objectName: Schema = text(253, { minLength: 1, pattern: '^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$' });
export const portName: Schema = text(15, { pattern: PORT_NAME, description: `A port's name: ${PORT_NAME_RULE}.` });
export const health: Schema = oneOf(HEALTHS);
export const labelValue: Schema = text(63, { pattern: LABEL_VALUE });

export function host(sockets: boolean): Schema {
  // CEL's isIP is missing before Kubernetes 1.31, so what looks like an address is left to the formats below.
  const isIp = `self.matches('${LIKE_AN_IP}')`;
  // A name that ends in a number is a mistyped IP address.
  const isName = `self.matches('^${LABEL}([.]${LABEL})*$') && !self.matches('(^|[.])[0-9]+$')`;
  const isSocket = sockets
    ? " || self.startsWith('unix://') && bytes(self).size() <= 108 && !self.contains('\\x00')"
    : '';
  const what = `an IP address or a lower-case DNS name${sockets ? ', or a unix:// socket of at most 108 bytes' : ''}`;
  return text(256, {
    description: `It is ${what}.`,
    ...rules([`${isIp} || ${isName}${isSocket}`, `must be ${what}`]),
    anyOf: [{ format: 'ipv4' }, { format: 'ipv6' }, { not: { pattern: LIKE_AN_IP } }],
  });
}

/** The fields and rules of `Reachable`. */
export function reachable(): { properties: Record<string, Schema>; rules: Rule[] } {
  const address = object(
    {
      host: host(true),
      ports: list(portName, MOST_PORTS, { description: 'The ports that it serves. None means all.' }),
      external: flag('It is for clients outside, and is used only where there is no other address.'),
    },
    ['host'],
  );
  const port = object(
    { port: integer(1, 65535), protocol: oneOf(PROTOCOLS, { description: "Unset takes the service's." }) },
    ['port'],
  );
  const properties = {
    addresses: list(address, MOST_ADDRESSES),
    ports: { type: 'object', minProperties: 1, maxProperties: MOST_PORTS, additionalProperties: port },
    locality: object(
      { region: labelValue, zone: labelValue },
      [],
      rules(['!has(self.zone) || has(self.region)', 'a zone needs a region', '.region']),
    ),
  };
  const each = (rule: string): string => `!has(self.addresses) || self.addresses.all(a, ${rule})`;
  return {
    properties,
    rules: [
      [
        each('!has(a.ports) || a.ports.all(p, p in self.ports)'),
        'each port of an address must be a key of ports',
        '.addresses',
      ],
      [
        each(
          "!a.host.startsWith('unix://') || (has(a.ports) && size(a.ports) > 0 ? size(a.ports) : size(self.ports)) == 1",
        ),
        'a socket must serve exactly one port',
        '.addresses',
      ],
    ],
  };
}

/** CEL takes a map's keys to be of any length, so this rule is too dear to repeat for each item of a long list. */
export const portKeysRule: Rule = [
  `self.ports.all(k, size(k) <= 15 && k.matches('${PORT_NAME}'))`,
  `each key must be ${PORT_NAME_RULE}`,
  '.ports',
];

export const resolved: Schema = list(
  object({ host: text(256), ips: list(text(45), MOST_IPS), error: text(256) }, ['host', 'ips']),
  2000,
  {
    description: 'The last good answer for each DNS name.',
  },
);

export const conditions: Schema = list(
  object(
    {
      type: text(316),
      status: oneOf(['True', 'False', 'Unknown']),
      reason: text(1024),
      message: text(32768),
      observedGeneration: { type: 'integer', format: 'int64' },
      lastTransitionTime: { type: 'string', format: 'date-time' },
    },
    ['type', 'status', 'reason', 'message', 'lastTransitionTime'],
  ),
  32,
  { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] },
);
