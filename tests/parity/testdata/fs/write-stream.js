const fs = require('fs');
const dir = process.argv[2];

const logEvents = (name, stream) => {
  stream.on('error', (error) => console.log(name, 'error', error.code));
  for (const event of ['end', 'finish', 'close']) stream.on(event, () => console.log(name, event));
};

const w = fs.createWriteStream(`${dir}/file`);
logEvents('file', w);
console.log(w.write('small'), w.write(Buffer.alloc(100000)));
w.on('drain', () => {
  console.log('drain');
  w.end();
});
w.on('close', () => {
  console.log(fs.statSync(`${dir}/file`).size);
  const full = fs.createWriteStream('/dev/full');
  logEvents('full', full);
  full.end('x');
});

// Output:
// true false
// drain
// file finish
// file close
// 100005
// full error ENOSPC
// full close
