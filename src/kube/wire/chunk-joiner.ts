import { DecodeError } from './decode-error.ts';

/** Ten times the largest request that an API server accepts by default. */
export const MAX_FRAME_BYTES = 32 * 2 ** 20;

const KEPT_SCRATCH_BYTES = 256 * 2 ** 10;
const NO_BYTES = Buffer.alloc(0);

/**
 * Takes the whole frames at the start of `bytes` and returns their total length. It was shown `bytes[0, seen)`
 * before, and must not retain `bytes`.
 */
export type TakeFrames = (bytes: Buffer, seen: number) => number;

/** Joins chunks of any size into frames, in one reused buffer that grows only with the bytes that really came. */
export class ChunkJoiner {
  readonly #take: TakeFrames;
  #scratch = NO_BYTES;
  #held = 0;

  constructor(take: TakeFrames) {
    this.#take = take;
  }

  /** Part of a frame has come, and the rest has not. */
  get midFrame(): boolean {
    return this.#held > 0;
  }

  push(chunk: Buffer): void {
    const seen = this.#held;
    if (seen > 0) this.#hold(chunk);
    const bytes = seen > 0 ? this.#scratch.subarray(0, this.#held) : chunk;
    const taken = this.#take(bytes, seen);
    if (bytes.length - taken > MAX_FRAME_BYTES) throw new DecodeError('a frame is longer than 32 MiB');
    if (seen > 0 && taken === 0) return;
    this.#held = 0;
    if (this.#scratch.length > KEPT_SCRATCH_BYTES) this.#scratch = NO_BYTES;
    if (taken < bytes.length) this.#hold(bytes.subarray(taken));
  }

  #hold(bytes: Buffer): void {
    const length = this.#held + bytes.length;
    if (length > this.#scratch.length) {
      const larger = Buffer.allocUnsafeSlow(Math.max(length, 2 * this.#scratch.length));
      this.#scratch.copy(larger, 0, 0, this.#held);
      this.#scratch = larger;
    }
    bytes.copy(this.#scratch, this.#held);
    this.#held = length;
  }
}
