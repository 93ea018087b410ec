import { Document, isScalar, visit } from 'yaml';

/** Objects as documents for `kubectl apply -f -`. */
export function toYaml(objects: readonly object[]): string {
  return objects.map(documentOf).join('---\n');
}

function documentOf(object: object): string {
  // kubectl reads YAML 1.1, in which a namespace named `no` needs quotes.
  const document = new Document(object, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  visit(document, {
    Seq(_key, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  return document.toString({ flowCollectionPadding: false });
}
