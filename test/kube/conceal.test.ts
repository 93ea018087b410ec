import { expect, test } from 'vitest';
import { conceal } from '../../src/kube/conceal.ts';
import { jsonKind } from '../../src/kube/kinds/json-kind.ts';
import { Store } from '../../src/kube/store.ts';

const secrets = jsonKind({ apiVersion: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true });
const shown = (message) => conceal(message, 'shop', [secrets], { storeOf: () => new Store(secrets) });

function parseError(text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    return (error as Error).message;
  }
}

test("each of the parser's quotes is masked", () => {
  const texts = ['hunter'.repeat(3), 'hunter'.repeat(6), `${' '.repeat(50)}${'hunter'.repeat(50)}`];
  const message = shown(texts.map(parseError).join('.'.repeat(200)));
  expect(message).toBe(texts.map(() => '*** is not valid JSON').join('.'.repeat(200)));
});

test('megabytes that only begin like a quote are cut like any other message', () => {
  expect(shown('Unexpected token '.repeat(300_000))).toMatch(/… \(5096000 more characters\)$/);
});
