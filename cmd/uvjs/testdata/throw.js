// An exception that nobody catches ends the script at once.
setImmediate(() => {
  process.nextTick(() => console.log("never"));
  Promise.resolve().then(() => console.log("never"));
  console.log("last");
  throw new Error("boom");
});
setImmediate(() => console.log("never"));
