/** Time-outs, and the errors of a packet that found no way out or no way there. */
const SILENCE = /^(no answer in .*|ETIMEDOUT|E(HOST|NET)(UNREACH|DOWN)|EADDRNOTAVAIL|E[MN]FILE|ENOBUFS)$/;

export function timedOut(ms: number): string {
  return `no answer in ${ms / 1000} s`;
}

/** Nothing came back, so the fault may be ours. Any other failure, a refusal too, proves that our network works. */
export function isSilence(failure: string | undefined): boolean {
  return SILENCE.test(failure ?? '');
}
