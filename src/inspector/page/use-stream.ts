import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Chart } from '../chart/chart.ts';
import { HEARTBEAT_MS } from '../heartbeat.ts';
import type { Frame } from '../views/frame.ts';

export interface Stream {
  /** The latest frame, which may be for an earlier query. */
  readonly frame?: Frame;
  /** The `view` and the query that the frame was asked for. */
  readonly view?: string;
  readonly query?: string;
  readonly chart?: Chart;
  /** The frame came after the last pause. */
  readonly fresh?: boolean;
  /** Why no frames come now. */
  readonly fault?: string;
}

const RETRY_MS = 1500;
const SILENCE_MS = 4 * HEARTBEAT_MS;

/**
 * Follows the event stream for `query`. Paused, it takes one frame for each new query, and keeps them all until it
 * resumes; hidden, it takes none. `trying` says that it is connected, or is trying to be.
 */
export function useStream(view: string, query: string, paused: boolean): Stream & { readonly trying: boolean } {
  const [stream, setStream] = useState<Stream>({});
  const { current: stills } = useRef(new Map<string, Stream>());
  if (!paused) stills.clear();
  else if (stream.query === query && !stills.has(query)) stills.set(query, stream);
  const trying = useVisible() && !stills.has(query);
  // A plain effect would not ask until the page is painted.
  useLayoutEffect(() => {
    if (!trying) return setStream((last) => ({ ...last, fresh: false }));
    const leave = new AbortController();
    const take = (frame: Frame): void =>
      setStream((last) => ({ frame, view, query, chart: frame.chart ?? last.chart, fresh: true }));
    void (async () => {
      while (!leave.signal.aborted) {
        const fault = await follow(query, leave.signal, take);
        if (!leave.signal.aborted) setStream((last) => ({ ...last, fault }));
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    })();
    return () => leave.abort();
  }, [view, query, trying]);
  return { ...(stills.get(query) ?? stream), trying };
}

/** Resolves with the reason why the stream ended. `EventSource` would hide a refusal's text, and then give up. */
async function follow(query: string, leave: AbortSignal, take: (frame: Frame) => void): Promise<string> {
  const silence = new AbortController();
  let timer = setTimeout(() => silence.abort(), SILENCE_MS);
  try {
    const response = await fetch(`api/stream?${query}`, { signal: AbortSignal.any([leave, silence.signal]) });
    if (!response.ok || !response.body) return `It answers: ${await response.text()}`;
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = '', read = await reader.read(); !read.done && !leave.aborted; read = await reader.read()) {
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), SILENCE_MS);
      const messages = (rest + read.value).split('\n\n');
      rest = messages.pop() ?? '';
      for (const message of messages.filter((each) => each.startsWith('data: '))) {
        const frame = JSON.parse(message.slice('data: '.length)) as Frame | { fault: string };
        if ('fault' in frame) return `It could not make this view: ${frame.fault}`;
        take(frame);
      }
    }
    return 'It closed the connection.';
  } catch {
    return 'It does not answer.';
  } finally {
    clearTimeout(timer);
    silence.abort();
  }
}

function useVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const note = (): void => setVisible(!document.hidden);
    document.addEventListener('visibilitychange', note);
    return () => document.removeEventListener('visibilitychange', note);
  }, []);
  return visible;
}
