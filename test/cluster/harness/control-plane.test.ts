import { afterAll, beforeAll, expect, it } from 'vitest';
import { Api, type ControlPlane, describeCluster, eventually, Program, startControlPlane } from '../control-plane.ts';

describeCluster('the control-plane harness', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await startControlPlane({ audit: true, args: ['--watch-cache=false'] });
  });
  afterAll(() => plane?.stop());

  it('tells a user’s refused write from a read in the audit log', async () => {
    const alice = new Api({ url: plane.url, ca: plane.ca, token: plane.credentials.tokens.alice });
    await expect(alice.list('pods')).rejects.toMatchObject({ code: 403 });
    await expect(alice.createNode({ name: 'n' })).rejects.toMatchObject({ code: 403 });
    alice.close();
    await eventually(() => expect(plane.writesBy('alice')).toMatchObject([{ verb: 'create', resource: 'nodes' }]));
  });

  it('issues client certificates that the server accepts', async () => {
    const { cert, key } = plane.credentials.clientCertificate('erin', ['testers']);
    const kubeconfig = plane.kubeconfigFor({ 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) });
    expect(await plane.kubectl('auth', 'whoami', `--kubeconfig=${kubeconfig}`)).toMatch(/erin[^]*testers/);
  });

  it('keeps objects over a restart, and forgets their history in a compaction', async () => {
    const { resourceVersion } = (await plane.api.createNode({ name: 'kept' })).metadata;
    await plane.restartApiServer();
    await plane.compact();
    expect(await plane.api.list('nodes')).toHaveLength(1);
    const past = plane.api.list('nodes', '', { resourceVersion, resourceVersionMatch: 'Exact' });
    await expect(past).rejects.toMatchObject({ code: 410 });
  });

  it('leaves no process behind when the test process is killed', async () => {
    const script = `
      const { Program } = await import(${JSON.stringify(new URL('./program.ts', import.meta.url))});
      const server = "require('http').createServer((_, r) => r.end()).listen(0, '127.0.0.1', function () { console.log(this.address().port) })";
      const child = new Program(process.execPath, ['-e', server]);
      await child.until(() => child.stdout !== '');
      console.log(child.stdout);`;
    const parent = new Program(process.execPath, ['--import=tsx', '--input-type=module', '-e', script]);
    await parent.until(() => parent.stdout !== '');
    const call = () => fetch(`http://127.0.0.1:${Number(parent.stdout)}`);
    expect((await call()).status).toBe(200);
    await parent.kill();
    await eventually(() => expect(call()).rejects.toThrow());
  });
});
