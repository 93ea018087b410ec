import module from 'node:module';

let registered: Promise<void> | undefined;

/** From now on, imports of TypeScript work, and `kube-troupe` and `xstate` mean the running copies, from any folder. */
export function registerHooks(): Promise<void> {
  // A dynamic import gives the hooks a file of their own in the build.
  registered ??= import('./module-hooks.ts').then(({ url, resolve, load }) => {
    process.setSourceMapsEnabled(true);
    // Node 26 deprecates `register`. Its successor is there from 22.15, but at first broke imports of CommonJS.
    if (Number.parseInt(process.versions.node, 10) < 26) module.register(url);
    else (module as unknown as { registerHooks(hooks: object): void }).registerHooks({ resolve, load });
  });
  return registered;
}
