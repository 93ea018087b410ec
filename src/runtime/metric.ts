/** A metric that a type declares. A gauge is the sum of what each live actor last measured. */
export interface Metric {
  readonly name: string;
  readonly help: string;
  readonly type: 'counter' | 'gauge' | 'histogram';
  readonly labels?: readonly string[];
  readonly buckets?: readonly number[];
}
