const fs = require('fs');
const readline = require('readline');
const name = `${process.argv[2]}/file`;

(async () => {
  fs.writeFileSync(name, 'one\r\n\ntwo');
  for await (const line of readline.createInterface({ input: fs.createReadStream(name) })) console.log(`[${line}]`);
  const r = fs.createReadStream(name);
  for await (const chunk of r) {
    console.log(chunk.length, r.destroyed);
    break;
  }
  console.log(r.destroyed);
})();

// Output:
// [one]
// []
// [two]
// 9 false
// true
