import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { scratch } from '../files/scratch.ts';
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
});
