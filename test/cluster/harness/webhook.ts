import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Json } from './api.ts';
import type { ControlPlane } from './control-plane.ts';
import { eventually } from './eventually.ts';

/**
 * An admission webhook on loopback for the slices of one namespace, in force once this resolves. `judge` gives the
 * Status of a refusal, or nothing. Returns the way to stop.
 */
export async function guardSlices(plane: ControlPlane, namespace: string, judge: () => Promise<Json>) {
  const [key, cert] = ['key', 'crt'].map((ending) => join(plane.dir, `${namespace}.${ending}`));
  const subject = ['-subj', '/CN=webhook', '-addext', 'subjectAltName=IP:127.0.0.1'];
  const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', key];
  execFileSync('openssl', ['req', '-x509', ...newKey, ...subject, '-out', cert], { stdio: 'pipe' });
  let called = false;
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, async (request, response) => {
    const { request: asked, ...review }: Json = await json(request);
    called = true;
    const status = asked.dryRun ? undefined : await judge();
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ ...review, response: { uid: asked.uid, allowed: !status, status } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const webhook = {
    name: 'guard.example.test',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds: 30,
    clientConfig: { url, caBundle: readFileSync(cert, 'base64') },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    rules: [{ apiGroups: ['*'], apiVersions: ['*'], resources: ['endpointslices'], operations: ['CREATE', 'UPDATE'] }],
  };
  const configurations = 'admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
  await plane.api.create(configurations, '', { metadata: { name: namespace }, webhooks: [webhook] });
  await eventually(async () => {
    const path = `/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices?dryRun=All`;
    await plane.api.request('POST', path, { metadata: { name: 'trial' }, addressType: 'IPv4' });
    if (!called) throw new Error('the webhook is not in force yet');
  });
  return () => server.close().closeAllConnections();
}
