import { addressOf } from './address-of.ts';
import type { Target } from './target.ts';

/** Next to the server, compressing a list takes longer than sending it whole. The kubeconfig has the last word. */
export function wantsGzip({ disableCompression, proxy, inPod, server }: Target): boolean {
  if (disableCompression !== undefined) return !disableCompression;
  return proxy !== undefined || !(inPod || addressOf(new URL(server)).isLoopback);
}
