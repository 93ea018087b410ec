// `npm start`: installs, builds and runs the demo.

// npm passes a signal to its shell, and some shells die of it without passing it on.
const parent = process.ppid;
const watch = setInterval(() => {
  if (process.ppid === parent) return;
  clearInterval(watch);
  process.kill(process.pid, 'SIGTERM');
}, 200).unref();

await import('./setup.mjs');
await (await import('esbuild')).stop();
process.argv.splice(2, 0, 'demo');
await import('../dist/troupe.js');
