import { COLLECTION_STYLE, dump, visit } from 'js-yaml';

/** Objects as documents for `kubectl apply -f -`. That reads YAML 1.1, so a namespace named `no` gets quotes. */
export function toYaml(objects: readonly object[]): string {
  return objects.map(documentOf).join('---\n');
}

function documentOf(object: object): string {
  return dump(object, {
    noRefs: true,
    skipInvalid: true,
    lineWidth: -1,
    transform: (documents) =>
      visit(documents, (node) => {
        const isPlainList = node.kind === 'sequence' && node.items.every(({ kind }) => kind === 'scalar');
        if (isPlainList) node.style = COLLECTION_STYLE.FLOW;
      }),
  });
}
