import type { ActorType } from '../../runtime/actor-type.ts';
import { rootMachine } from '../../runtime/root/root-machine.ts';
import { chartOf } from './chart-of.ts';
import { type Layout, layOut } from './lay-out.ts';
import { runElk } from './run-elk.ts';
import { typeMachine } from './type-machine.ts';

/** For the root and these types. The build puts them in the page, which then needs ELK only for other charts. */
export async function preparedLayouts(types: readonly ActorType[]): Promise<[key: string, layout: Layout][]> {
  const known = new Map<string, Layout>();
  await layOut(chartOf(rootMachine, 'root'), false, runElk, known);
  for (const type of types) {
    for (const live of [true, false]) await layOut(chartOf(typeMachine(type), type.name), live, runElk, known);
  }
  return [...known];
}
