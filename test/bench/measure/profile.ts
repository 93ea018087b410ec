import { readFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { basename } from 'node:path';

/** A stretch of the monotonic clock, in milliseconds. */
export interface Phase {
  name: string;
  from: number;
  to: number;
}

const TOP = 15;

/** The functions with the most self time in each phase of a .cpuprofile file. */
export function summariseProfile(file: string, phases: Phase[]): string {
  const { nodes, startTime, samples = [], timeDeltas = [] }: Profiler.Profile = JSON.parse(readFileSync(file, 'utf8'));
  const frames = new Map(nodes.map(({ id, callFrame }) => [id, callFrame]));
  const sections = phases.map(({ name, from, to }) => {
    const selfMs = new Map<string, number>();
    let at = startTime / 1000;
    for (const [index, id] of samples.entries()) {
      const ms = timeDeltas[index]! / 1000;
      at += ms;
      const { functionName, url, lineNumber } = frames.get(id)!;
      if (at < from || at > to || functionName === '(idle)') continue;
      const place = `${functionName || '(anonymous)'} ${url && `${basename(url)}:${lineNumber + 1}`}`;
      selfMs.set(place, (selfMs.get(place) ?? 0) + ms);
    }
    const busy = [...selfMs.values()].reduce((a, b) => a + b, 0);
    const top = [...selfMs].sort(([, a], [, b]) => b - a).slice(0, TOP);
    const lines = top.map(([place, ms]) => `${ms.toFixed(0).padStart(9)} ms  ${place}`);
    return [`  ${name}: main thread busy for ${busy.toFixed(0)} ms`, ...lines].join('\n');
  });
  return [file, ...sections].join('\n');
}
