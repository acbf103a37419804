module.exports = () => require('fs/promises').readFile('prices.txt');
