const MIB = 2 ** 20;

/** All input together. 150,000 Pods of 20 KB, as indented JSON has them, are 3 GB. */
export const MAX_INPUT_BYTES = 16 * 1024 * MIB;
/** Objects of the kinds that are used. Their views are all that stays in memory. */
export const MAX_OBJECTS = 1_000_000;
/** One document or one item of a list, with its aliases expanded. etcd stores at most 1.5 MiB. */
export const MAX_PIECE_LENGTH = 16 * MIB;
export const MAX_DEPTH = 200;
/** Beyond one piece's worth, aliases may add this many times a file's own text. */
export const MAX_ALIAS_FACTOR = 100;

export const PIECE_TOO_LONG = `this document or list item is longer than the limit of ${MAX_PIECE_LENGTH / MIB} MiB`;
export const TOO_DEEP = `nesting is deeper than the limit of ${MAX_DEPTH} levels`;
