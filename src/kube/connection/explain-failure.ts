import { ConnectionError } from './connection-error.ts';

const CHECK_NETWORK = 'check the address, the VPN and the firewall';

/** By error code: the cause and the cure. */
const EXPLANATIONS: readonly (readonly [RegExp, string])[] = [
  [/^ECONNREFUSED$/, 'the connection was refused; check that it is running and that the address is right'],
  [/^(ENOTFOUND|EAI_)/, 'its name does not resolve; check the address, DNS and the VPN'],
  [/^ETIMEDOUT$/, `it did not answer in time; ${CHECK_NETWORK}`],
  [/^E(HOST|NET)UNREACH$|^EADDRNOTAVAIL$/, `there is no route to it; ${CHECK_NETWORK}`],
  [/^E[MN]FILE$/, 'this process may open no more files; raise its limit (ulimit -n)'],
  [/^CERT_HAS_EXPIRED$/, "its certificate has expired; renew it, or correct this machine's clock"],
  [/^CERT_NOT_YET_VALID$/, "its certificate is not valid yet; correct this machine's clock"],
  [/ALTNAME_INVALID$/, 'its certificate is for another name; correct the address or set tls-server-name'],
  [
    /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY)|^CERT_(UNTRUSTED|SIGNATURE_FAILURE)$|^INVALID_CA$/,
    "its certificate is not trusted; set the kubeconfig's certificate-authority to the authority that signed it",
  ],
  [/WRONG_VERSION_NUMBER$|PACKET_LENGTH_TOO_LONG$/, 'it does not speak TLS; check the port, or use http://'],
  [/ALERT_.*(CERTIFICATE|UNKNOWN_CA)/, 'it wants a client certificate that it trusts; check client-certificate'],
  [/^HPE_/, 'its answer is not valid HTTP; check the port, and whether it needs https://'],
];

/** Turns what a socket, a stream or a credential source failed with into one line about `server`. */
export function explainFailure(server: string, error: unknown): ConnectionError {
  if (error instanceof ConnectionError) return error;
  const { code, message } = error as NodeJS.ErrnoException;
  // The errors of this folder have no code and bring their own cure.
  const explanation =
    code === undefined
      ? message
      : (EXPLANATIONS.find(([codes]) => codes.test(code))?.[1] ??
        `the connection was lost (${code}); if this goes on, check the server and what lies between`);
  return new ConnectionError(`cannot reach ${server}: ${explanation}`, { cause: error });
}
