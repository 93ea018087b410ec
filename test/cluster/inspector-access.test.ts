import { once } from 'node:events';
import { get } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { scratch } from '../explain/files/scratch.ts';
import { ask } from '../inspector/ask.ts';
import { addAddresses, describeInNamespace } from './harness/netns.ts';
import { Troupe } from './harness/troupe.ts';

describeInNamespace('a peer that is not on loopback', import.meta.url, () => {
  it('gets health and metrics, and the inspector only with the token', async () => {
    addAddresses('10.1.0.5');
    const file = join(scratch({ token: 'open-sesame\n' }), 'token');
    const troupe = new Troupe(['demo', '--listen=10.1.0.5:0', `--inspector-token-file=${file}`]);
    onTestFinished(() => troupe.kill());
    const { url } = await troupe.ready();
    const statuses = (headers) =>
      Promise.all(
        ['/healthz', '/metrics', '/', '/api/stream'].map(async (path) => (await ask(url + path, headers)).status),
      );
    expect(await statuses({ host: 'localhost' })).toEqual([200, 200, 403, 403]);
    expect(await statuses({ authorization: 'Bearer open-sesame' })).toEqual([200, 200, 200, 200]);
    expect(troupe.stderr).not.toContain('open-sesame');
  });

  it("is refused behind a sidecar, which dials the Pod's address from loopback", async () => {
    addAddresses('10.1.0.6');
    const troupe = new Troupe(['demo', '--listen=0.0.0.0:0']);
    onTestFinished(() => troupe.kill());
    const { port } = new URL(await troupe.until(() => troupe.url));
    const status = async (host, localAddress) => {
      const [response] = await once(get({ host, port, localAddress, headers: { host: 'localhost' } }), 'response');
      return response.resume().statusCode;
    };
    expect([await status('10.1.0.6', '127.0.0.6'), await status('127.0.0.1', '127.0.0.1')]).toEqual([403, 200]);
  });
});
