const fs = require('fs');
const dir = process.argv[2];

fs.writeFileSync(`${dir}/from`, 'content');
const r = fs.createReadStream(`${dir}/from`);
const w = fs.createWriteStream(`${dir}/to`);
r.on('end', () => console.log('end'));
w.on('finish', () => console.log('finish'));
w.on('close', () => console.log('close'));
require('stream/promises').pipeline(r, w).finally(() => console.log(fs.readFileSync(`${dir}/to`, 'utf8')));

// Output:
// end
// finish
// close
// content
