/**
 * Whether version `a` of a resource is the same as `b` or later. Versions are decimal integers that rise with each
 * write to the resource: always so with etcd, and part of the API since Kubernetes 1.35.
 */
export function isAtLeast(a: string, b: string): boolean {
  return a.length === b.length ? a >= b : a.length > b.length;
}

/** Empty if there is none. */
export function newestOf(versions: Iterable<string>): string {
  let newest = '';
  for (const version of versions) if (isAtLeast(version, newest)) newest = version;
  return newest;
}
