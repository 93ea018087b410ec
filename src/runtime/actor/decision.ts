/** What a type has said that its actor's objects should be. */
export interface Decision {
  readonly desired: unknown;
  /** That of the subject for which it was made. */
  readonly generation?: number;
}

/** That of a machine which has yet to publish. */
export const NOTHING: Decision = { desired: {} };
