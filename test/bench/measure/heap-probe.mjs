// Loaded into troupe with --import and --expose-gc. On SIGUSR2 it prints its memory after a full collection.
process.on('SIGUSR2', () => {
  globalThis.gc();
  // What the first collection's finalizers let go of.
  setImmediate(() => {
    globalThis.gc();
    console.log(JSON.stringify(process.memoryUsage()));
  });
});
