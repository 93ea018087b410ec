/**
 * The one import for tests against a real control plane.
 *
 *     describeCluster('the thing', () => {
 *       let plane: ControlPlane;
 *       beforeAll(async () => { plane = await startControlPlane({ audit: true }); });
 *       afterAll(() => plane?.stop());
 *
 *       it('publishes a Pod', async () => {
 *         const troupe = await plane.startTroupe(['run', '--mode=replace', '--leader-elect=false']);
 *         await troupe.ready();
 *         const ns = await plane.api.createNamespace();
 *         await plane.api.createNode({ name: 'n1', zone: 'a' });
 *         await plane.api.createService(ns, 'web');
 *         await plane.api.createPod(ns, { name: 'p', labels: { app: 'web' }, node: 'n1', ips: ['10.0.0.1'] });
 *         await eventually(async () => expect(await plane.api.slicesOf(ns, 'web')).toMatchObject([...]));
 *       });
 *     });
 *
 * plane      url, ca, token, kubeconfig (the admin's), dir (scratch space), api
 *            kubeconfigFor(user or stanza, clusterFields?); alice, bob, carol and dave have no rights
 *            credentials.tokens[user], credentials.clientCertificate(user, groups?)
 *            kubectl(...args, { input }?), startKubectl(args), startStock(options?), startTroupe(args, env?)
 *            audit(), writesBy(user), restartApiServer(whileDown?), compact(), stop()
 * plane.api  create, get, list, patch, put, delete, watch: each takes (resource, namespace or '', ...)
 *            request(method, path, body?), createNamespace, createNode, createService, createPod, setPod, slicesOf
 * a process  stdout, stderr, pid, running, exited, until(attempt), stop() (SIGTERM; gives the exit code), kill()
 *            troupe adds url, logs, ready() and metrics(); it runs dist/, so build first
 *
 * There is no kubelet and no garbage collector. No process outlives the test run, even one that is killed.
 * KUBE_TROUPE_K8S_VERSION picks the version that is installed from conda-forge; `npm run test:on` picks Node's too.
 */
import { describe } from 'vitest';
import { findBinaries } from './harness/binaries.ts';
import { ControlPlane, type ControlPlaneOptions } from './harness/control-plane.ts';

export { Api, ApiError, type Json, type Watch } from './harness/api.ts';
export type { AuditEntry, ControlPlane, ControlPlaneOptions } from './harness/control-plane.ts';
export { eventually } from './harness/eventually.ts';
export { type NodeOptions, type PodOptions, ZONE_LABEL } from './harness/fixtures.ts';
export { freePort } from './harness/free-port.ts';
export { Program } from './harness/program.ts';
export type { Stock } from './harness/stock.ts';
export { Troupe } from './harness/troupe.ts';

/** `describe`, or `describe.skip` where there are no binaries. */
export const describeCluster = findBinaries() ? describe : describe.skip;

export const startControlPlane = (options?: ControlPlaneOptions): Promise<ControlPlane> => ControlPlane.start(options);
