import { range } from '../cluster/layout.ts';
import { progress } from '../report/progress.ts';
import { figure } from '../report/table.ts';

/** Each entrant's runs. They take turns, and each round starts with the next one, so that drift favours none. */
export async function takeTurns<E extends string, R extends Record<string, number>>(
  title: string,
  entrants: E[],
  repeats: number,
  run: (entrant: E) => Promise<R>,
): Promise<Map<E, R[]>> {
  const runs = new Map(entrants.map((entrant) => [entrant, [] as R[]]));
  for (const round of range(repeats)) {
    for (const place of entrants.keys()) {
      const entrant = entrants[(place + round) % entrants.length]!;
      const task = `${title}, ${entrant}, run ${round + 1} of ${repeats}`;
      progress.task(task);
      const result = await run(entrant);
      const figures = Object.entries(result).map(([name, value]) => `${name} ${figure(value)}`);
      progress.note(`${task}: ${figures.join(', ')}`);
      runs.get(entrant)!.push(result);
    }
  }
  return runs;
}
