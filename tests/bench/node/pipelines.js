'use strict';
// Node's side of pipelines.go.

const fs = require('fs');
const os = require('os');
const readline = require('readline');
const zlib = require('zlib');
const { PassThrough } = require('stream');
const { pipeline } = require('stream/promises');

const once = (run) => (n, done) => { run(fs.createReadStream('file')).then(() => done()); };
const throughStages = (stages) => once((file) => pipeline(file, ...stages(), fs.createWriteStream(os.devNull)));
const rangeOver = (all) => once(async (file) => { for await (const _ of all(file)); });

module.exports = {
  'pipeline-3-stages': throughStages(() => [new PassThrough(), new PassThrough(), new PassThrough()]),
  'pipeline-gzip': throughStages(() => [zlib.createGzip(), zlib.createGunzip()]),
  'range-chunks': rangeOver((file) => file),
  'range-lines': rangeOver((input) => readline.createInterface({ input, crlfDelay: Infinity })),
};
