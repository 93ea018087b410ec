/** Refuses a result with a key that `Shape` lacks, and names the key. TypeScript itself lets a function return one. */
export type WithoutSpareKeys<Result, Shape> = Refusal<SpareKeys<Result, Shape>>;

type Refusal<Keys> = [Keys] extends [never] ? unknown : { readonly 'returns an unknown key': Keys };

/** It looks eight levels deep, so that a recursive type ends. An owner is any object with metadata. */
type SpareKeys<T, Shape, Depth extends 0[] = []> = unknown extends Shape | T
  ? never
  : Depth['length'] extends 8
    ? never
    : [KeyOf<Shape>, Depth] extends ['metadata', [0, 0]]
      ? never
      : T extends readonly (infer Item)[]
        ? SpareKeys<Item, ItemOf<Shape>, Depth>
        : T extends object
          ? {
              [K in keyof T]-?: K extends KeyOf<Shape> ? SpareKeys<T[K], FieldOf<Shape, K>, [...Depth, 0]> : K;
            }[keyof T]
          : never;

type ItemOf<Shape> = Shape extends readonly (infer Item)[] ? Item : never;
type KeyOf<Shape> = Shape extends object ? keyof Shape : never;
type FieldOf<Shape, K> = Shape extends object ? (K extends keyof Shape ? Shape[K] : never) : never;
