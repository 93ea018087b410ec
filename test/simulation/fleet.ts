import { Referee } from './checks/referee.ts';
import { ControllerProcess } from './controller-process.ts';
import { Violation } from './violation.ts';
import type { World } from './world.ts';

/** The controller's replicas: one, or two that elect a leader. */
export class Fleet {
  readonly #world: World;
  readonly #referee: Referee;
  #processes: ControllerProcess[] = [];

  constructor(world: World) {
    this.#world = world;
    this.#referee = new Referee(world);
  }

  get processes(): ControllerProcess[] {
    return (this.#processes = this.#processes.filter(({ ended }) => !ended));
  }

  /** All replicas run, and where they elect a leader, one of them holds the Lease. */
  get isComplete(): boolean {
    const running = this.processes.filter(({ stopping, runtime }) => !stopping && runtime.status.ready);
    if (!this.#world.settings.elect) return running.length === 1;
    const { holder } = this.#referee.lease;
    return (
      running.length === 2 && running.some(({ name, runtime }) => name === holder && runtime.status.role === 'leader')
    );
  }

  /** Starts a process for each that has ended. */
  replenish(): void {
    while (this.processes.length < (this.#world.settings.elect ? 2 : 1)) {
      this.#processes.push(new ControllerProcess(this.#world, this.#referee));
    }
  }

  /** Ends every process in good order. */
  async stop(): Promise<void> {
    for (const process of this.processes) process.stop();
    for (let waitedMs = 0; this.processes.length > 0; waitedMs += 500) {
      if (waitedMs > 30_000) throw new Violation('nothing-remains', 'a process has not stopped in 30 s');
      await this.#world.pass(500);
    }
  }
}
