import { Resolver } from 'node:dns/promises';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commandOf } from './binaries.ts';
import type { ControlPlane } from './control-plane.ts';
import { addAddresses } from './netns.ts';
import { Program } from './program.ts';

const ADDRESS = '10.0.0.53';

/** The real CoreDNS for `cluster.local`, with no cache and no upstream. It refuses outside a test's network namespace. */
export class CoreDns extends Program {
  readonly resolver = new Resolver();

  constructor(plane: ControlPlane) {
    addAddresses(ADDRESS);
    const corefile = join(plane.dir, 'Corefile');
    writeFileSync(
      corefile,
      `.:53 {
        bind ${ADDRESS}
        kubernetes cluster.local in-addr.arpa ip6.arpa {
          kubeconfig "${plane.kubeconfig}" test
          ttl 0
        }
      }`,
    );
    super(commandOf('coredns'), ['-conf', corefile]);
    this.resolver.setServers([ADDRESS]);
  }
}
