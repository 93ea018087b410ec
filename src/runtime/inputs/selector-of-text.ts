import { LabelSelectorError, matchesLabelSelector, parseLabelSelector } from '../../base/label-selector.ts';
import { TerminalError } from '../terminal-error.ts';
import type { Selector } from './selector-index.ts';

/** Reads `kubectl`'s grammar. A mistake is a TerminalError that gives its column. */
export function selectorOfText(text: string): Selector {
  try {
    const requirements = parseLabelSelector(text);
    const pairs = requirements.flatMap(({ key, operator, values: [value, ...more] }) =>
      operator === 'In' && value !== undefined && more.length === 0 ? [[key, value] as const] : [],
    );
    return { pairs: Object.fromEntries(pairs), matches: (labels) => matchesLabelSelector(requirements, labels) };
  } catch (error) {
    throw error instanceof LabelSelectorError ? new TerminalError('InvalidSelector', error.message) : error;
  }
}
