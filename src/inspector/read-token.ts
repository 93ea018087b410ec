import { InputError } from '../base/input-error.ts';
import { readText } from '../kube/connection/read-text.ts';

/** The one word in the file. No message repeats it. */
export function readToken(file: string): string {
  const token = readText(file, '--inspector-token-file').trim();
  const fault =
    token === ''
      ? 'is empty'
      : /^[!-~]{1,4096}$/.test(token)
        ? ''
        : 'is not one word of printable ASCII, 4,096 characters at most';
  if (fault)
    throw new InputError(
      `--inspector-token-file ${JSON.stringify(file)} ${fault}; write one with "openssl rand -hex 32"`,
    );
  return token;
}
