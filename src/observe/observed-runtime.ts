import { ApiClient } from '../kube/api-client.ts';
import { Runtime, type RuntimeOptions } from '../runtime/root/runtime.ts';
import { Watchdog } from './drift/watchdog.ts';
import { OutageRecord } from './outages/outage-record.ts';

/** A runtime with the drift watchdog and the outage record on its bus. */
export class ObservedRuntime extends Runtime {
  /** For the live reads of those who observe it. */
  readonly reader: ApiClient;
  readonly drift: Watchdog;
  readonly outages: OutageRecord;

  constructor(options: RuntimeOptions & { readonly driftGraceMs?: number }) {
    super(options);
    this.reader = new ApiClient(options.transport, this.clock);
    this.drift = new Watchdog(this, new ApiClient(options.transport, this.clock), options.driftGraceMs);
    this.outages = new OutageRecord(this);
  }
}
