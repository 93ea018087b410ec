import { createSecureContext } from 'node:tls';
import { InputError } from '../../base/input-error.ts';
import type { Clock } from '../../base/clock.ts';
import { isConfidential } from './address-of.ts';
import type { Credential, CredentialSource } from './credentials.ts';
import { OidcLogin } from './oidc-login.ts';
import { readPem } from './read-pem.ts';
import { readText } from './read-text.ts';
import { runExecPlugin } from './run-exec-plugin.ts';
import type { Target, User } from './target.ts';

/** The kubelet renews a token minutes before it expires. */
const REREAD_MS = 60_000;

/** Where a target's credentials come from. As in kubectl, those given outright win over a plugin. */
export function credentialSource(target: Target, env: NodeJS.ProcessEnv, clock: Clock): CredentialSource {
  const user: User = isConfidential(new URL(target.server)) ? target.user : {};
  const { exec, oidc } = user;
  const isGiven = Boolean(user.token || user.tokenFile || user.basic);
  const local = (token?: string): Credential => ({
    authorization: bearer(token) ?? (user.basic && `Basic ${Buffer.from(user.basic).toString('base64')}`),
    ...keyPair(readPem(user.certificate), readPem(user.key)),
    expiresAt: clock.now() + REREAD_MS,
  });

  if (exec && !isGiven && !user.certificate) {
    const load = async (signal: AbortSignal): Promise<Credential> => {
      const { token, cert, key, expiresAt } = await runExecPlugin(exec, target, { env, clock, signal });
      return { authorization: bearer(token), ...keyPair(cert, key), expiresAt };
    };
    return { isLocal: false, load };
  }
  if (oidc && !isGiven) {
    const login = new OidcLogin(oidc);
    const load = async (signal: AbortSignal): Promise<Credential> => {
      const { token, expiresAt } = await login.idToken({ env, clock, signal });
      const credential = local(token);
      return { ...credential, expiresAt: Math.min(credential.expiresAt, expiresAt) };
    };
    return { isLocal: false, load };
  }
  let token = user.token;
  const load = async (): Promise<Credential> => {
    try {
      if (user.tokenFile) token = readToken(user.tokenFile);
    } catch (error) {
      if (!token) throw error;
    }
    return local(token);
  };
  return { isLocal: true, load };
}

function readToken(file: string): string {
  const token = readText(file, 'the token file').trim();
  if (token === '') throw new InputError(`the token file ${JSON.stringify(file)} is empty; put a token in it`);
  return token;
}

function bearer(token: string | undefined): string | undefined {
  if (!token) return undefined;
  if (/[^ -~]/.test(token.trim())) {
    throw new InputError('the token holds a line break or another character that HTTP forbids; copy it again');
  }
  return `Bearer ${token.trim()}`;
}

function keyPair(cert: string | undefined, key: string | undefined): Pick<Credential, 'cert' | 'key'> {
  if (cert === undefined) return {};
  try {
    createSecureContext({ cert, key });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new InputError(`the client certificate and key are unusable (${code}); give a matching, unencrypted pair`);
  }
  return { cert, key };
}
