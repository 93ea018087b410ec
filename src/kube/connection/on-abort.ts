interface Watch {
  readonly callbacks: Set<() => void>;
  readonly listener: () => void;
}

const watches = new WeakMap<AbortSignal, Watch>();

/**
 * Calls back when the signal aborts; the result unsubscribes. Any number of requests can share a signal: it gets one
 * listener, where one each would cost a scan of the others and a leak warning.
 */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  const { callbacks, listener } = watches.get(signal) ?? watch(signal);
  callbacks.add(callback);
  return () => {
    if (!callbacks.delete(callback) || callbacks.size > 0) return;
    signal.removeEventListener('abort', listener);
    watches.delete(signal);
  };
}

function watch(signal: AbortSignal): Watch {
  const callbacks = new Set<() => void>();
  const created = { callbacks, listener: (): void => callbacks.forEach((callback) => callback()) };
  signal.addEventListener('abort', created.listener);
  watches.set(signal, created);
  return created;
}
