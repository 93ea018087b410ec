/**
 * Thrown by an actor for a fault that trying again cannot mend, such as a bad annotation. Its objects stay as they
 * are, the subject gets a Warning Event, and the actor runs again at the next change.
 */
export class TerminalError extends Error {
  override readonly name = 'TerminalError';
  /** The Event's reason, in UpperCamelCase. */
  readonly reason: string;

  constructor(reason: string, message: string) {
    super(message);
    this.reason = reason;
  }
}
