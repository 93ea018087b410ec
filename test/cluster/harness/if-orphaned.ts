import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/**
 * Runs `command` when this process ends, however it ends (SIGKILL too), unless the returned function was called first.
 * A shell in a session of its own waits on a pipe that the kernel closes with us.
 */
export function ifOrphaned(...command: string[]): () => void {
  const guard = spawn('sh', ['-c', 'read -r _ || exec "$@"', 'guard', ...command], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  guard.unref();
  (guard.stdin as Socket).unref();
  guard.stdin.on('error', () => {});
  return () => void guard.stdin.end('\n');
}
