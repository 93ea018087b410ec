import { describe } from 'vitest';
import { findProgram, serverIsAtLeast } from './binaries.ts';
import type { ControlPlane } from './control-plane.ts';
import { addAddresses, describeInNamespace, ip } from './netns.ts';
import { Program } from './program.ts';

const NODE_IP = '10.0.0.1';

/** Skipped before 1.30, where the nftables mode is missing, or writes rules that not every kernel takes. */
export function describeBehindKubeProxy(title: string, fileUrl: string, tests: () => void): void {
  describe.runIf(serverIsAtLeast(30))('behind kube-proxy', () => {
    describeInNamespace(title, fileUrl, tests, ['nft', 'conntrack']);
  });
}

/** Starts the real kube-proxy as the Node `n1`. It refuses outside a test's network namespace. */
export async function startKubeProxy(plane: ControlPlane): Promise<Program> {
  addAddresses(NODE_IP);
  ip('route', 'add', '10.96.0.0/16', 'dev', 'lo', 'src', NODE_IP);
  await plane.api.createNode({ name: 'n1' });
  await plane.api.patch('nodes', '', 'n1/status', {
    status: { addresses: [{ type: 'InternalIP', address: NODE_IP }] },
  });
  return new Program(findProgram('kube-proxy') ?? 'kube-proxy', [
    `--kubeconfig=${plane.kubeconfig}`,
    '--proxy-mode=nftables',
    '--feature-gates=NFTablesProxyMode=true',
    '--hostname-override=n1',
    '--iptables-min-sync-period=0s',
    // These keep it from changing settings that reach beyond its namespace.
    '--conntrack-max-per-core=0',
    '--conntrack-tcp-timeout-established=0',
    '--conntrack-tcp-timeout-close-wait=0',
    '--oom-score-adj=0',
  ]);
}
