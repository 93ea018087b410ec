/** One HTTP exchange with an API server. The real server and the embedded cluster both sit behind this. */
export interface Transport {
  /** Resolves with the headers, whatever the status. Rejects only when no answer came. */
  send(request: TransportRequest): Promise<TransportResponse>;
  /** Fails the exchanges under way and frees the connections. */
  close(): void;
}

export interface TransportRequest {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** From the server's root, encoded, query included: `/api/v1/pods?limit=500`. */
  readonly path: string;
  readonly accept: string;
  readonly contentType?: string;
  readonly body?: string | Uint8Array;
  /** Aborting rejects `send`, or `read` once the headers are in. */
  readonly signal?: AbortSignal;
}

export interface TransportResponse {
  readonly status: number;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  /**
   * Hands over the body in chunks of any size; call it exactly once. Resolves at the body's end. Rejects if the
   * body is cut short, or with what `onChunk` threw, which also cancels the exchange.
   */
  read(onChunk: (chunk: Buffer) => void): Promise<void>;
}
