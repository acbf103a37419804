const cleared = setTimeout(() => console.log("never"), 1);
clearTimeout(cleared);
clearTimeout(undefined);
console.log(setTimeout(() => console.log("never"), 3_600_000).unref().hasRef());

setImmediate(() => {
  process.nextTick(() => clearImmediate(sibling));
  let runs = 0;
  const interval = setInterval(() => {
    console.log("interval", ++runs);
    if (runs === 3) clearInterval(interval);
  });
});
const sibling = setImmediate(() => console.log("never"));

try {
  setTimeout("not a function");
} catch (err) {
  console.log(err.name);
}
