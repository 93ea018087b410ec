/** A view while its decoder still fills it in. */
export type Draft<T> = { -readonly [K in keyof T]: T[K] };
