// A handler may come until the end of the checkpoint, and no later.
const inTime = Promise.reject(new Error("in time"));
queueMicrotask(() => process.nextTick(() => inTime.catch((err) => console.log(err.message))));

setTimeout(() => {
  const late = Promise.reject(new Error("too late"));
  setImmediate(() => late.catch(() => console.log("never")));
  process.nextTick(() => console.log("last"));
});
