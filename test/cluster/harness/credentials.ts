import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, randomInt, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** May do anything. The controllers have names of their own so that the audit log tells them apart. */
const ADMINS = ['admin', 'troupe', 'stock'] as const;
/** May do nothing until a test binds a role to them. */
const UNPRIVILEGED = ['alice', 'bob', 'carol', 'dave'] as const;
export type User = (typeof ADMINS)[number] | (typeof UNPRIVILEGED)[number];

/** The throw-away tokens and keys of one control plane, kept in `dir`. */
export class Credentials {
  readonly tokens = Object.fromEntries([...ADMINS, ...UNPRIVILEGED].map((user) => [user, randomUUID()])) as Record<
    User,
    string
  >;
  readonly apiServerFlags: string[];

  constructor(private readonly dir: string) {
    const lines = [
      ...ADMINS.map((user) => `${this.tokens[user]},${user},${user},system:masters`),
      ...UNPRIVILEGED.map((user) => `${this.tokens[user]},${user},${user}`),
    ];
    writeFileSync(join(dir, 'tokens.csv'), lines.join('\n'));
    const key = this.#newKey('signer.key');
    this.#openssl('req', '-x509', '-key', key, '-subj', '/CN=test-client-ca', '-days', '2', '-out', 'client-ca.crt');
    this.apiServerFlags = [
      `--token-auth-file=${join(dir, 'tokens.csv')}`,
      `--client-ca-file=${join(dir, 'client-ca.crt')}`,
      `--service-account-key-file=${key}`,
      `--service-account-signing-key-file=${key}`,
      '--service-account-issuer=https://kubernetes.default.svc',
    ];
  }

  /** A PEM certificate and key that the API server accepts as this user. */
  clientCertificate(user: string, groups: string[] = []): { cert: string; key: string } {
    const key = this.#newKey('client.key');
    const subject = [...groups.map((group) => `/O=${group}`), `/CN=${user}`].join('');
    this.#openssl('req', '-new', '-key', key, '-subj', subject, '-out', 'client.csr');
    const signer = ['-CA', 'client-ca.crt', '-CAkey', 'signer.key', '-set_serial', String(randomInt(2 ** 40))];
    const cert = this.#openssl('x509', '-req', '-in', 'client.csr', '-days', '2', ...signer);
    return { cert, key: readFileSync(key, 'utf8') };
  }

  #newKey(name: string): string {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFileSync(join(this.dir, name), privateKey.export({ type: 'sec1', format: 'pem' }), { mode: 0o600 });
    return join(this.dir, name);
  }

  #openssl(...args: string[]): string {
    return execFileSync('openssl', args, { cwd: this.dir, encoding: 'utf8', stdio: 'pipe' });
  }
}
