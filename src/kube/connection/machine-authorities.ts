import { readFileSync } from 'node:fs';
import tls from 'node:tls';

/** Where Debian, Red Hat, SUSE, and Alpine and the BSDs keep their authorities. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/** The authorities that Node trusts, and the operating system's, which kubectl trusts: a company's own is among those. */
export function machineAuthorities(): string[] {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const [bundle = ''] = (SSL_CERT_FILE ? [SSL_CERT_FILE] : BUNDLES).flatMap(readIfThere);
  // Since Node 22.15. It reads the stores of macOS and Windows, which are not files.
  const { getCACertificates } = tls as { getCACertificates?: (store: 'system') => string[] };
  const stored = process.platform === 'linux' ? [] : (getCACertificates?.('system') ?? []);
  return [...tls.rootCertificates, ...readIfThere(NODE_EXTRA_CA_CERTS ?? ''), bundle, ...stored].filter(Boolean);
}

function readIfThere(file: string): string[] {
  try {
    return [readFileSync(file, 'utf8')];
  } catch {
    return [];
  }
}
