/** The API server gave no answer, or only part of one. The message is one line: server, cause and cure. */
export class ConnectionError extends Error {
  override readonly name = 'ConnectionError';
}
