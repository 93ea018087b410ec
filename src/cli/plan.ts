import type { Command } from 'commander';
import { collectPlan, planObjects } from '../explain/collect-plan.ts';
import type { Inventory } from '../explain/inventory.ts';
import { planLines } from '../explain/plan-lines.ts';
import { kindsOf, readToPlan } from '../explain/read-cluster.ts';
import { nodeKind } from '../kube/kinds/node.ts';
import { podKind } from '../kube/kinds/pod.ts';
import { serviceKind } from '../kube/kinds/service.ts';
import { conceal } from '../kube/conceal.ts';
import { objectKey } from '../kube/kind.ts';
import { printable } from '../base/printable.ts';
import type { ActorType } from '../runtime/actor-type.ts';
import { unownedFinalizers } from '../runtime/finalizer.ts';
import { findActors, type Rehearsal, rehearse } from '../runtime/root/rehearse.ts';
import { addTypeFlags, chooseTypes } from './choose-types.ts';
import { namespacesFlag } from './flags/cluster-flags.ts';
import { addFlags, booleanFlag, readFlags } from './flags/flag.ts';
import { printAnswer } from './print-answer.ts';
import { fromCluster, fromFiles, inputFlags } from './read-input.ts';

const flags = {
  namespaces: namespacesFlag,
  exitCode: booleanFlag('--exit-code', 'exit 1 if there is anything to write'),
  ...inputFlags,
};

export function define(command: Command): void {
  addFlags(command, flags);
  addTypeFlags(command);
  command.action(async () => {
    const values = readFlags(command, flags);
    const namespaces = [...new Set(values.namespaces)];
    const chosen = await chooseTypes(command);
    const isLive = values.files.length === 0;
    const inventory = isLive
      ? await fromCluster(values, (client) => readToPlan(client, chosen, namespaces))
      : await fromFiles(values.files, kindsOf(chosen), {
          namespace: namespaces.length === 1 ? namespaces[0] : undefined,
        });
    // As in a run, a type does nothing while a cluster withholds one of its kinds.
    const types = chosen
      .filter(inventory.serves)
      .filter(({ kinds }) => !isLive || kinds.every((kind) => kind === nodeKind || inventory.knows(kind)));
    const rehearsals: Rehearsal[] = [];
    for (const actor of findActors(types, inventory.storeOf)) {
      const isAsked = namespaces.length === 0 || ['', ...namespaces].includes(actor.namespace);
      if (isAsked) rehearsals.push(await rehearse(actor));
    }

    const changes = collectPlan(rehearsals);
    const failures = rehearsals.flatMap(({ actor: { type, namespace, name }, error }) =>
      error
        ? [
            `${type.name} cannot plan for ${objectKey(namespace, name)}: ${conceal(error.message, namespace, type.kinds, inventory)}`,
          ]
        : [],
    );
    for (const note of [...caveats(inventory, types), ...strandedSubjects(inventory, chosen), ...failures])
      process.stderr.write(`troupe: ${printable(note)}\n`);
    await printAnswer(values.output, planObjects(changes), () => planLines(changes));
    if (failures.length > 0 || (values.exitCode && changes.length > 0)) process.exitCode = 1;
  });
}

function strandedSubjects(inventory: Inventory, types: readonly ActorType[]): string[] {
  const notes = [...new Set(types.map(({ subject }) => subject))].flatMap((kind) =>
    [...inventory.storeOf(kind).all()].flatMap((subject) => {
      const what = `${kind.kind} ${objectKey(subject.metadata.namespace, subject.metadata.name)}`;
      return unownedFinalizers(subject, types).map(({ message, cure }) => `${what}: ${message} ${cure}`);
    }),
  );
  return [...new Set(notes)];
}

/** What the plan could not see. */
function caveats(inventory: Inventory, types: readonly ActorType[]): string[] {
  const notes = [...inventory.forbidden].flatMap(([kind, refusal]) =>
    kind === nodeKind ? [] : [`left out the types that read ${kind.kind}: ${refusal}`],
  );
  for (const { file, line, message, cure } of inventory.notes)
    notes.push(`${file}${line ? `:${line}` : ''}: ${message} ${cure}`);
  const kinds = kindsOf(types);
  if (kinds.includes(nodeKind) && !inventory.knows(nodeKind) && inventory.storeOf(podKind).size > 0) {
    const why = inventory.forbidden.has(nodeKind) ? 'reading Nodes is forbidden' : 'the input has no Nodes';
    notes.push(`${why}, so they are assumed to exist; zones and hints may be planned wrong`);
  }
  for (const kind of [serviceKind, podKind]) {
    if (kinds.includes(kind) && !inventory.knows(kind)) notes.push(`the input has no ${kind.kind}s`);
  }
  return notes;
}
