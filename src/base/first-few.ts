/** The first few, and then how many more there are. */
export function firstFew(items: readonly string[], most: number): string[] {
  return items.length > most
    ? [...items.slice(0, most), `and ${(items.length - most).toLocaleString('en')} more`]
    : [...items];
}
