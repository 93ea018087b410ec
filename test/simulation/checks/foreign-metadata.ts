import { Violation } from '../violation.ts';
import type { Write } from './write.ts';

/** The outsiders' annotations and finalizers all begin with this. */
export const FOREIGN = 'outsider.example/';

export function checkForeignMetadata({ before, after }: Write, keepsAnnotations = true): void {
  if (!before || !after) return;
  const marksOf = ({ metadata: { annotations = {}, finalizers = [] } }): string[] => [
    ...finalizers,
    ...(keepsAnnotations ? Object.entries(annotations).map((pair) => pair.join('=')) : []),
  ];
  const lost = marksOf(before).filter((mark) => mark.startsWith(FOREIGN) && !marksOf(after).includes(mark));
  if (lost.length > 0) throw new Violation('foreign-metadata', `${before.metadata.name} has lost ${lost.join(', ')}`);
}
