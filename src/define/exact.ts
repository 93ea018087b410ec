/** `T`, with `never` for each key that `Shape` lacks. TypeScript itself lets a function's result have extra keys. */
export type Exact<T, Shape> = unknown extends Shape
  ? T
  : T extends Promise<infer Value>
    ? Promise<Exact<Value, Shape>>
    : T extends readonly (infer Item)[]
      ? readonly Exact<Item, ItemOf<Shape>>[]
      : T extends object
        ? { [K in keyof T]: K extends KeyOf<Shape> ? Exact<T[K], FieldOf<Shape, K>> : never }
        : T;

type ItemOf<Shape> = Shape extends readonly (infer Item)[] ? Item : never;
type KeyOf<Shape> = Shape extends object ? keyof Shape : never;
type FieldOf<Shape, K> = Shape extends object ? (K extends keyof Shape ? Shape[K] : never) : never;
