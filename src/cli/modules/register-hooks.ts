import { register } from 'node:module';

let registered: Promise<void> | undefined;

/** From now on, imports of TypeScript work, and `kube-troupe` and `xstate` mean the running copies, from any folder. */
export function registerHooks(): Promise<void> {
  // A dynamic import gives the hooks a file of their own in the build.
  registered ??= import('./module-hooks.ts').then(({ url }) => {
    process.setSourceMapsEnabled(true);
    register(url);
  });
  return registered;
}
