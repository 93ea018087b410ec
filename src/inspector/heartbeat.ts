/** The event stream is never silent for longer. */
export const HEARTBEAT_MS = 1000;
