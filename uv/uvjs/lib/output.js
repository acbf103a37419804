'use strict';
// The script's standard output and error, which take each write at once.

const streamOf = (write) => ({
  write(chunk, encoding, callback) {
    if (typeof encoding === 'function') [encoding, callback] = [undefined, encoding];
    write(chunk, encoding);
    if (typeof callback === 'function') require('process').nextTick(callback);
    return true;
  },
});

module.exports = { stdout: streamOf(binding.stdout), stderr: streamOf(binding.stderr) };
