import {
  appendFileSync,
  closeSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { readKubeconfig } from './read-kubeconfig.ts';
import { readText } from './read-text.ts';
import type { Section } from './section.ts';
import type { OidcProvider, OidcTokens } from './target.ts';

export function tokensIn(config: Section): OidcTokens {
  return { idToken: config.text('id-token'), refreshToken: config.text('refresh-token') };
}

/** What the kubeconfig holds now, as kubectl may have renewed the tokens; nothing if it no longer has this login. */
export function storedTokens({ file, user, issuer, clientId }: OidcProvider): OidcTokens | undefined {
  try {
    // A pipe can be read only once.
    if (!statSync(file).isFile()) return undefined;
    const entry = readKubeconfig(file)
      .sections('users')
      .find(({ raw }) => String(raw.name) === user);
    const config = entry?.section('user').section('auth-provider').section('config');
    const isSame = config && config.text('idp-issuer-url') === issuer && config.text('client-id') === clientId;
    return isSame ? tokensIn(config) : undefined;
  } catch {
    return undefined;
  }
}

/** Puts the new tokens in the place of the old. The rest of the text stays, and so do the file's owner, mode and links. */
export function storeTokens(file: string, old: OidcTokens, renewed: OidcTokens): void {
  if (!statSync(file).isFile()) throw new Error('it is not a regular file');
  const before = readText(file, 'kubeconfig');
  const after = replaced(before, 'refresh-token', old.refreshToken, renewed.refreshToken);
  if (after === before) throw new Error('the old token is not in it');
  const bytes = Buffer.from(replaced(after, 'id-token', old.idToken, renewed.idToken));
  // In place, as kubectl does: a file that is mounted alone, or whose folder is read-only, cannot be replaced.
  const fd = openSync(file, 'r+');
  try {
    const { size } = fstatSync(fd);
    // Growing comes first, so that a full disk costs none of the old text.
    if (bytes.length > size) appendFileSync(file, '\n'.repeat(bytes.length - size));
    writeFileSync(fd, bytes);
    ftruncateSync(fd, bytes.length);
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

function replaced(text: string, key: string, old: string | undefined, value: string | undefined): string {
  const field = new RegExp(`(\\b${key}["']?\\s*:\\s*)(?:[>|]-\\s+)?("[^"\\n]*"|'[^'\\n]*'|[^\\s,}]+)`, 'g');
  return text.replace(field, (whole, head: string, scalar: string) =>
    old && [old, `'${old}'`, JSON.stringify(old)].includes(scalar) ? head + JSON.stringify(value) : whole,
  );
}
