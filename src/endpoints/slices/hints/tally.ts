/** Counts by name, which are 0 until added to. A count of 0 has no entry. */
export class Tally extends Map<string, number> {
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
