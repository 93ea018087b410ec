/** Counts by name, which are 0 until added to. A count of 0 has no entry. */
export class Tally extends Map<string, number> {
  /** How many of the items have each name. */
  static by<T>(items: Iterable<T>, nameOf: (item: T) => string): Tally {
    const tally = new Tally();
    for (const item of items) tally.add(nameOf(item), 1);
    return tally;
  }

  of(name: string): number {
    return this.get(name) ?? 0;
  }

  add(name: string, amount: number): void {
    const sum = this.of(name) + amount;
    if (sum === 0) this.delete(name);
    else this.set(name, sum);
  }

  addAll(other: ReadonlyMap<string, number>, sign: 1 | -1 = 1): void {
    for (const [name, count] of other) this.add(name, sign * count);
  }
}
