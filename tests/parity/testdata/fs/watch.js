const fs = require('fs');
const dir = process.argv[2];

try {
  fs.watch(`${dir}/missing`);
} catch (error) {
  console.log(error.code);
}
const w = fs.watch(dir, (op, name) => {
  console.log(op, name);
  if (name === 'b') {
    w.close();
    process.nextTick(() => console.log('tick'));
  }
});
w.on('close', () => console.log('close'));
fs.writeFileSync(`${dir}/a`, 'x');
fs.renameSync(`${dir}/a`, `${dir}/b`);

// Output:
// ENOENT
// rename a
// change a
// rename a
// rename b
// close
// tick
