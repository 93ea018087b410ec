import type { ControlPlane } from './control-plane.ts';
import { eventually } from './eventually.ts';
import { Troupe } from './troupe.ts';

/** The user that the audit log shows for `leastRights`. */
export const SERVICE_ACCOUNT = 'system:serviceaccount:kube-system:kube-troupe';

/** Grants exactly what `troupe rbac ...flags` prints, and gives the flags for a `troupe run` with those rights. */
export async function leastRights(plane: ControlPlane, flags: string[]): Promise<string[]> {
  const rbac = new Troupe(['rbac', ...flags]);
  if ((await rbac.exited) !== 0) throw new Error(`troupe rbac failed: ${rbac.stderr}`);
  await plane.kubectl('apply', '-f', '-', { input: rbac.stdout });
  const token = await eventually(() => plane.kubectl('create', 'token', 'kube-troupe', '-n', 'kube-system'));
  return [...flags, '--kubeconfig', plane.kubeconfigFor({ token: token.trim() })];
}
