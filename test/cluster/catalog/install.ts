import type { ControlPlane } from '../harness/control-plane.ts';
import { Troupe } from '../harness/troupe.ts';

export const API = 'catalog.kube-troupe.dev/v1alpha1';

/** `troupe crds | kubectl apply -f -` */
export async function installCrds(plane: ControlPlane): Promise<void> {
  const crds = new Troupe(['crds']);
  await crds.exited;
  await plane.kubectl('apply', '-f', '-', { input: crds.stdout });
  await plane.kubectl('wait', '--for=condition=Established', 'crd', '--all');
}

export function createIn(plane: ControlPlane, namespace: string) {
  return (kind: string, name: string, spec: object) => {
    const plural =
      { HealthStatus: 'healthstatuses', ServiceEndpoints: 'serviceendpoints' }[kind] ?? `${kind.toLowerCase()}s`;
    return plane.api.create(`${API}/${plural}`, namespace, { apiVersion: API, kind, metadata: { name }, spec });
  };
}
