// `npm start`: the demo, in the process that npm passes its signals to.
await import('./setup.mjs');
await (await import('esbuild')).stop();
process.argv.splice(2, 0, 'demo');
await import('../dist/troupe.js');
