import { MultiMap } from '../../base/multi-map.ts';
import { serviceKind } from '../../kube/kinds/service.ts';
import type { ActorType } from '../../runtime/actor-type.ts';
import type { Inventory } from '../inventory.ts';
import { count, some } from '../wording.ts';
import { type CheckedService, checkAll, type Report, type Scope } from './check-all.ts';
import { type Problem, worstFirst } from './problem.ts';

export interface Environment {
  /** Empty if it is the only one. */
  readonly name: string;
  readonly inventory: Inventory;
  readonly files?: readonly string[];
}

const STATUSES = ['ok', 'warning', 'error'];

/** Checks each environment by itself. What they share is reported once. */
export async function checkEnvironments(
  types: readonly ActorType[],
  environments: Iterable<Environment>,
  scope: Scope,
): Promise<Report> {
  const services = new Map<string, CheckedService>();
  const problems = new Map<string, Problem>();
  const foundIn = new MultiMap<string>();
  const partOf = new MultiMap<string>();
  const names: string[] = [];
  for (const { name, inventory, files = [] } of environments) {
    const report = await checkAll(types.filter(inventory.serves), inventory, scope);
    if (name === '') return report;
    names.push(name);
    for (const file of files) partOf.add(file, name);
    for (const service of report.services) {
      const file = inventory.placeOf({ kind: serviceKind.kind, ...service })?.file;
      const key = JSON.stringify([service.namespace, service.name, file]);
      if (STATUSES.indexOf(service.status) > STATUSES.indexOf(services.get(key)?.status ?? ''))
        services.set(key, { ...service, file });
    }
    for (const problem of report.findings) {
      const key = JSON.stringify(problem);
      problems.set(key, problem);
      foundIn.add(key, name);
    }
  }
  const findings = Array.from(problems, ([key, problem]) =>
    foundIn.get(key).size < partOf.get(problem.file ?? '').size
      ? { ...problem, environments: [...foundIn.get(key)] }
      : problem,
  );
  const note: Problem = {
    severity: 'info',
    reason: 'SeveralEnvironments',
    message: `Files hold different objects of one name, so ${count(names.length, 'environment')} were checked apart: ${some(names, 10)}.`,
  };
  return { services: [...services.values()], findings: worstFirst([...findings, note]) };
}
