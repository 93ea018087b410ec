import type { Command } from 'commander';
import { Runtime } from '../runtime/runtime.ts';
import { DemoScenario } from '../sim/demo/demo-scenario.ts';
import { EmbeddedCluster } from '../sim/embedded-cluster.ts';
import { systemClock } from '../time/clock.ts';
import { addTypeFlags, chooseTypes } from './choose-types.ts';
import { addFlags, readFlags } from './flags/flag.ts';
import { serve, serveFlags } from './serve.ts';

export function define(command: Command): void {
  addFlags(command, serveFlags);
  addTypeFlags(command);
  command.action(async () => {
    const types = await chooseTypes(command);
    const cluster = new EmbeddedCluster();
    for (const { kinds } of types) for (const kind of kinds) cluster.register(kind);
    const transport = cluster.connect();
    try {
      await serve(new Runtime({ transport, types, mode: 'replace' }), {
        ...readFlags(command, serveFlags),
        cluster: 'embedded',
        onStart(log) {
          const onNarrate = (text: string): void => log.info(text);
          const scenario = new DemoScenario(cluster, { clock: systemClock, random: Math.random, onNarrate });
          scenario.start();
          return () => scenario.stop();
        },
      });
    } finally {
      transport.close();
    }
  });
}
