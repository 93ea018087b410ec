import { createRequire } from 'node:module';
import type { ELK, ElkNode } from 'elkjs/lib/elk-api.js';

let elk: ELK | undefined;

/** Lays out a graph in this process, which takes a large part of a second. A controller leaves that to the browser. */
export function runElk(graph: ElkNode): Promise<ElkNode> {
  const Elk = createRequire(import.meta.url)('elkjs/lib/elk.bundled.js') as new () => ELK;
  return (elk ??= new Elk()).layout(graph);
}
