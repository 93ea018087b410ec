import { useLayoutEffect } from 'preact/hooks';
import { entryId } from './use-place.ts';

const SCROLLERS = ['main', '.actor-list', '.timeline'];
/** A chart may still be being laid out. */
const PATIENCE_MS = 2000;

const positions = new Map<string, number>();

/** The browser restores only the window's position. This does it for the panes, once the entry's page is `shown`. */
export function useScrollMemory(shown: boolean): void {
  const entry = entryId();
  useLayoutEffect(() => {
    if (!shown) return undefined;
    const waiting = new Set(SCROLLERS.filter((selector) => positions.has(`${entry} ${selector}`)));
    const deadline = performance.now() + PATIENCE_MS;
    let frame = 0;
    const restore = (): void => {
      for (const selector of waiting) {
        const [pane, top = 0] = [document.querySelector(selector), positions.get(`${entry} ${selector}`)];
        pane?.scrollTo({ top });
        if ((pane && Math.abs(pane.scrollTop - top) < 1) || performance.now() > deadline) waiting.delete(selector);
      }
      if (waiting.size > 0) frame = requestAnimationFrame(restore);
    };
    const note = ({ target }: Event): void => {
      const selector = SCROLLERS.find((each) => target instanceof Element && target.matches(each));
      if (selector && !waiting.has(selector)) positions.set(`${entry} ${selector}`, (target as Element).scrollTop);
    };
    restore();
    addEventListener('scroll', note, true);
    return () => {
      cancelAnimationFrame(frame);
      removeEventListener('scroll', note, true);
    };
  }, [entry, shown]);
}
