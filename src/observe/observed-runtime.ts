import { ApiClient } from '../kube/api-client.ts';
import { Runtime, type RuntimeOptions } from '../runtime/root/runtime.ts';
import { Watchdog } from './drift/watchdog.ts';

/** A runtime with the drift watchdog on its bus. */
export class ObservedRuntime extends Runtime {
  readonly drift: Watchdog;

  constructor(options: RuntimeOptions & { readonly driftGraceMs?: number }) {
    super(options);
    this.drift = new Watchdog(this, new ApiClient(options.transport, this.clock), options.driftGraceMs);
  }
}
