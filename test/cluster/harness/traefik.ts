import { once } from 'node:events';
import { get } from 'node:http';
import { commandOf } from './binaries.ts';
import type { ControlPlane } from './control-plane.ts';
import { addAddresses } from './netns.ts';
import { Program } from './program.ts';

const ADDRESS = '10.0.0.80';

/** The real Traefik as the Ingress controller, reporting to nobody. It refuses outside a test's network namespace. */
export class Traefik extends Program {
  constructor(plane: ControlPlane) {
    addAddresses(ADDRESS);
    const args = [
      `--entryPoints.web.address=${ADDRESS}:80`,
      '--providers.kubernetesIngress',
      '--providers.providersThrottleDuration=0s',
      '--global.checkNewVersion=false',
      '--global.sendAnonymousUsage=false',
    ];
    // Inside a Pod it would prefer that Pod's cluster to the kubeconfig.
    super(commandOf('traefik'), args, { env: { KUBECONFIG: plane.kubeconfig, KUBERNETES_SERVICE_HOST: '' } });
  }

  /** The body of the answer to a GET for this host, or its status if that is not 200. */
  async ask(host: string): Promise<string | number> {
    const request = get({ host: ADDRESS, headers: { host }, agent: false, signal: AbortSignal.timeout(30_000) });
    const [response] = await once(request, 'response');
    const body = (await response.toArray()).join('');
    return response.statusCode === 200 ? body : response.statusCode;
  }
}
