interface RadixNode<T> {
  /** The text between the parent and this node. */
  edge: string;
  readonly values: Set<T>;
  /** By the first character of their edges. */
  readonly children: Map<string, RadixNode<T>>;
}

const nodeOf = <T>(edge: string): RadixNode<T> => ({ edge, values: new Set(), children: new Map() });

/** Sets of values by text key. A look-up costs the length of its key plus its results. No node outlives its values. */
export class RadixTree<T> {
  readonly #root = nodeOf<T>('');

  /** The number of nodes below the root. */
  get size(): number {
    return [...descend(this.#root)].length - 1;
  }

  add(key: string, value: T): void {
    let node = this.#root;
    for (let at = 0; at < key.length; at += node.edge.length) {
      const parent = node;
      node = parent.children.get(key.charAt(at)) ?? nodeOf(key.slice(at));
      let shared = 0;
      while (shared < node.edge.length && node.edge[shared] === key[at + shared]) shared++;
      if (shared < node.edge.length) {
        const fork = nodeOf<T>(node.edge.slice(0, shared));
        node.edge = node.edge.slice(shared);
        fork.children.set(node.edge.charAt(0), node);
        node = fork;
      }
      parent.children.set(key.charAt(at), node);
    }
    node.values.add(value);
  }

  delete(key: string, value: T): void {
    const { path, length } = this.#walk(key);
    if (length < key.length || !path.at(-1)?.values.delete(value)) return;
    for (let node = path.pop(), parent = path.pop(); node && parent; node = parent, parent = path.pop()) {
      if (node.values.size > 0 || node.children.size > 1) return;
      const [heir] = node.children.values();
      if (heir) heir.edge = node.edge + heir.edge;
      if (heir) parent.children.set(node.edge.charAt(0), heir);
      else parent.children.delete(node.edge.charAt(0));
    }
  }

  /** The values of every key that `text` starts with, the empty key and `text` itself included. */
  *along(text: string): Generator<T> {
    for (const { values } of this.#walk(text).path) yield* values;
  }

  /** The values of every key that starts with `prefix`. */
  *under(prefix: string): Generator<T> {
    const { path, length } = this.#walk(prefix);
    const rest = prefix.slice(length);
    const top = rest === '' ? path.at(-1) : path.at(-1)?.children.get(rest.charAt(0));
    if (top?.edge.startsWith(rest)) for (const { values } of descend(top)) yield* values;
  }

  /** The nodes whose keys `text` starts with, and the length of the last one's key. */
  #walk(text: string): { path: RadixNode<T>[]; length: number } {
    const path: RadixNode<T>[] = [];
    let length = 0;
    for (let node: RadixNode<T> | undefined = this.#root; node && text.startsWith(node.edge, length); ) {
      path.push(node);
      length += node.edge.length;
      node = node.children.get(text.charAt(length));
    }
    return { path, length };
  }
}

function* descend<T>(node: RadixNode<T>): Generator<RadixNode<T>> {
  yield node;
  for (const child of node.children.values()) yield* descend(child);
}
