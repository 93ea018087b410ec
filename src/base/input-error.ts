/** A user's mistake. The message is one line that names the cause and the cure; the command prints it and exits 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
}
