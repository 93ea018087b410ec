/** Bytes or JSON that are not the Kubernetes object they should be. The message is one line. */
export class DecodeError extends Error {
  override readonly name = 'DecodeError';
}
