import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { Chart } from '../chart/chart.ts';
import type { Frame } from '../views/frame.ts';

export interface Stream {
  /** The latest frame, which may be for an earlier query. */
  readonly frame?: Frame;
  /** The `view` that the frame was asked for. */
  readonly view?: string;
  readonly chart?: Chart;
  /** Why no frames come now. */
  readonly fault?: string;
}

const RETRY_MS = 1500;
/** Longer than the server ever waits between frames. */
const SILENCE_MS = 35_000;

/** Follows the event stream for `query`. Paused, it takes one frame for each new query; hidden, it takes none. */
export function useStream(view: string, query: string, paused: boolean): Stream {
  const [stream, setStream] = useState<Stream & { query?: string }>({});
  const visible = useVisible();
  const wanted = visible && !(paused && stream.query === query);
  // A plain effect would not ask until the page is painted.
  useLayoutEffect(() => {
    if (!wanted) return undefined;
    const leave = new AbortController();
    const take = (frame: Frame): void =>
      setStream((last) => ({
        frame,
        view,
        query,
        chart: frame.chart ?? (last.view === view ? last.chart : undefined),
      }));
    void (async () => {
      while (!leave.signal.aborted) {
        const fault = await follow(query, leave.signal, take);
        if (!leave.signal.aborted) setStream((last) => ({ ...last, fault }));
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    })();
    return () => leave.abort();
  }, [view, query, wanted]);
  return stream;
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
      for (const message of messages) {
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
