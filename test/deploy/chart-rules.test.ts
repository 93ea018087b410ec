import { Command } from 'commander';
import { expect, test } from 'vitest';
import { Document, isScalar, visit } from 'yaml';
import { BUILT_IN_GROUPS } from '../../src/cli/built-in-types.ts';
import { addTypeFlags } from '../../src/cli/choose-types.ts';
import { ELECTION_DEFAULTS } from '../../src/kube/election/election-options.ts';
import { grantsFor } from '../../src/cli/rbac/grants-for.ts';
import { rulesByNamespace } from '../../src/cli/rbac/rules-by-namespace.ts';
import { MODES } from '../../src/runtime/mode.ts';

const HEADER = `# Generated from the actor types by \`npm run chart-rules\`. For each type and mode: the rules for the whole cluster,
# for each namespace that is served, and for the Lease's namespace.
`;

function rulesOf(types, mode) {
  const lease = { namespace: 'lease', name: ELECTION_DEFAULTS.name };
  const rules = Object.fromEntries(rulesByNamespace(grantsFor({ mode, types, namespaces: ['served'], lease })));
  const { '': cluster = [], served = [], lease: leaseRules = [], ...elsewhere } = rules;
  expect(elsewhere, 'rules for which the chart has no role').toEqual({});
  return { cluster, served, lease: leaseRules };
}

test("the chart's rules are those of the built-in types; `npm run chart-rules` renews them", async () => {
  const command = new Command();
  addTypeFlags(command);
  const rules = {};
  for (const group of BUILT_IN_GROUPS) {
    const types = await group.load(command);
    rules[group.name] = Object.fromEntries(MODES.map((mode) => [mode, rulesOf(types, mode)]));
  }
  const document = new Document(rules, { aliasDuplicateObjects: false });
  visit(document, {
    Map: (_, map) => void (map.flow = map.items.some(({ key }) => isScalar(key) && key.value === 'verbs')),
  });
  const text = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  await expect(HEADER + text).toMatchFileSnapshot('../../deploy/helm/kube-troupe/rules.yaml');
});
