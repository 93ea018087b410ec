/** The gravest first. */
export const DRIFT_KINDS = [
  'DeadAddress',
  'MissingAddress',
  'WrongCondition',
  'WrongPort',
  'WrongZone',
  'WrongHints',
  'WrongTarget',
  'WrongMetadata',
  'MissingObject',
  'Leftover',
] as const;

export type DriftKind = (typeof DRIFT_KINDS)[number];

/** One way in which what is published is not what should be. */
export interface Difference {
  readonly kind: DriftKind;
  readonly resource: 'EndpointSlice' | 'Endpoints';
  /**
   * Unique among one actor's differences. It names what is published and not what should be: so it lasts for as long as
   * the wrong value does, and ends with any write that replaces that value.
   */
  readonly key: string;
  /** Holds text from the cluster as it is. */
  readonly message: string;
}

/** A difference within one resource. Its key need only be unique for its kind. */
export type Finding = Omit<Difference, 'resource'>;
