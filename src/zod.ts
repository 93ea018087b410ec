// `kube-troupe/zod`: the zod that comes with the package, for a folder that has none of its own.
export { z } from 'zod';
