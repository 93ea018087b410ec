/**
 * A metric that a type declares. A gauge is the sum of what each live actor last measured. A counter's or a histogram's
 * series lasts as long as the process, so do not label one with an object's name.
 */
export interface Metric {
  readonly name: string;
  readonly help: string;
  readonly type: 'counter' | 'gauge' | 'histogram';
  readonly labels?: readonly string[];
  readonly buckets?: readonly number[];
}
