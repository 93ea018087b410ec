import type { Transport } from '../../kube/transport.ts';

/** A connection on which no watch opens while `isCut`. */
export function unreliableWatches(transport: Transport, isCut: () => boolean): Transport {
  return {
    close: () => transport.close(),
    send: (request) =>
      isCut() && /[?&]watch=/.test(request.path)
        ? Promise.reject(new Error('the demo has cut the connection'))
        : transport.send(request),
  };
}
