// After I/O, an immediate always comes before a timeout.
const fs = require("fs");

fs.readFile(__filename, "utf8", (err, text) => {
  console.log(err, text.split("\n")[0]);
  setTimeout(() => {
    console.log("timeout");
    fs.readFile(__filename + ".missing", (err) => {
      console.log(err.code, err instanceof Error);
      withPromises();
    });
  }, 0);
  setImmediate(() => console.log("immediate"));
  Promise.resolve().then(() => console.log("then"));
  process.nextTick(() => console.log("tick"));
});

// After an await, the code is a microtask, so the others come before its ticks.
async function withPromises() {
  const content = await require("node:fs/promises").readFile(__filename);
  console.log(content.toString("utf8", 0, 8));
  process.nextTick(() => console.log("tick"));
  queueMicrotask(() => console.log("microtask"));
  await fs.promises.readFile(__dirname, { encoding: "utf8" }).catch((err) => console.log(err.code));
}
