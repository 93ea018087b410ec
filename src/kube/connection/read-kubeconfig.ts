import { CORE_SCHEMA, loadAll, mergeTag, YAMLException } from 'js-yaml';
import { InputError } from '../../base/input-error.ts';
import { readText } from './read-text.ts';
import { Section } from './section.ts';

export function readKubeconfig(file: string): Section {
  const text = readText(file, 'kubeconfig');
  let document: unknown;
  try {
    // `json` lets a repeated key override the first, as kubectl does.
    [document] = loadAll(text, { schema: CORE_SCHEMA.withTags(mergeTag), json: true });
  } catch (error) {
    // The parser's own message quotes the source, which may be a secret.
    const line = error instanceof YAMLException && error.mark ? ` at line ${error.mark.line + 1}` : '';
    throw new InputError(`kubeconfig ${JSON.stringify(file)} is not valid YAML${line}; correct the file`);
  }
  return new Section(document, file);
}
