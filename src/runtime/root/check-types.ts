import { InputError } from '../../base/input-error.ts';
import { SLICE_MANAGERS } from '../../endpoints/slices/slice-labels.ts';
import { ENDPOINTS_MANAGER } from '../../endpoints/subsets/endpoints-labels.ts';
import { resourceName } from '../../kube/resource-name.ts';
import type { ActorType } from '../actor-type.ts';

/** Refuses types that cannot run together, or beside the stock controllers, without undoing each other's writes. */
export function checkTypes(types: readonly ActorType[]): void {
  const twice = types.find((type, at) => types.findIndex(({ name }) => name === type.name) !== at);
  if (twice) throw new InputError(`two actor types are named "${twice.name}": rename one`);
  const claims = new Map<string, string>();
  for (const { name, owns, replaces } of types) {
    const shared = Object.values(owns).flatMap((output) => (output.subjectsOf ? [resourceName(output.kind)] : []));
    const twin = shared.find((resource, at) => shared.indexOf(resource) !== at);
    if (twin) throw new InputError(`the actor type "${name}" sets fields of ${twin} twice: make them one entry`);
    for (const { manager, borrowed } of Object.values(owns)) {
      if (!manager || borrowed) continue;
      if (!replaces && [...SLICE_MANAGERS, ENDPOINTS_MANAGER].includes(manager)) {
        throw new InputError(
          `the actor type "${name}" claims "${manager}", a stock controller's name: give it a managedBy of its own`,
        );
      }
      const other = claims.get(manager);
      if (other) {
        throw new InputError(
          `the actor types "${other}" and "${name}" both claim "${manager}": give each a managedBy of its own`,
        );
      }
      claims.set(manager, name);
    }
  }
}
