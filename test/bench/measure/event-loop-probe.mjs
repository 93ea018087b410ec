// Loaded into troupe with --import. On SIGUSR2 it prints the longest gap between two ticks of a 10 ms timer, in ms.
import { monitorEventLoopDelay } from 'node:perf_hooks';

const gaps = monitorEventLoopDelay({ resolution: 10 });
gaps.enable();
process.on('SIGUSR2', () => {
  console.log(gaps.max / 1e6);
  gaps.reset();
});
