import type { Command } from 'commander';
import { CatalogDemo } from '../../actors/catalog/demo.ts';
import leader from '../../actors/examples/leader.ts';
import { ObservedRuntime } from '../observe/observed-runtime.ts';
import { DemoScenario } from '../sim/demo/demo-scenario.ts';
import { DEMO_NAMESPACE } from '../sim/demo/demo-services.ts';
import { unreliableWatches } from '../sim/demo/unreliable-watches.ts';
import { EmbeddedCluster } from '../sim/embedded-cluster.ts';
import { systemClock } from '../base/clock.ts';
import { addTypeFlags, chooseTypes } from './choose-types.ts';
import { addFlags, readFlags } from './flags/flag.ts';
import { serve, serveFlags } from './serve.ts';

export function define(command: Command): void {
  addFlags(command, serveFlags);
  addTypeFlags(command);
  command.action(async () => {
    const catalog = new CatalogDemo();
    const types = await chooseTypes(command, { catalog: catalog.options });
    const hasChosen = command.getOptionValueSource('controllers') === 'cli';
    if (!hasChosen && !types.some(({ name }) => name === leader.name)) types.push(leader);
    const cluster = new EmbeddedCluster();
    for (const { kinds } of types) for (const kind of kinds) cluster.register(kind);
    let tell: (text: string) => void;
    const demo = new DemoScenario(cluster, {
      clock: systemClock,
      random: Math.random,
      onNarrate: (text) => tell(text),
    });
    const transport = unreliableWatches(cluster.connect(), () => demo.watchesAreCut);
    try {
      await serve(new ObservedRuntime({ transport, types, mode: 'replace' }), {
        ...readFlags(command, serveFlags),
        cluster: 'embedded',
        demo,
        onStart(log) {
          tell = (text) => log.info(text);
          demo.start();
          const hasCatalog = types.some(({ name }) => name === 'catalog');
          const stopCatalog = hasCatalog ? catalog.start(cluster, DEMO_NAMESPACE, systemClock, tell) : undefined;
          return () => {
            demo.stop();
            stopCatalog?.();
          };
        },
      });
    } finally {
      transport.close();
    }
  });
}
