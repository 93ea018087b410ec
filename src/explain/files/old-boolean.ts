const OLD_BOOLEAN = /^(?:(y|yes|on)|n|no|off)$/i;

/** The boolean that YAML 1.1, which kubectl reads, takes a word such as `yes` for. Other values stay as they are. */
export function oldBoolean(value: unknown): unknown {
  const word = typeof value === 'string' && OLD_BOOLEAN.exec(value);
  return word ? word[1] !== undefined : value;
}
