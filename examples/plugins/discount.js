const { price } = require('shop');

module.exports = async (items) => {
  const prices = await Promise.all(items.map((item) => price(item)));
  return 0.9 * prices.reduce((a, b) => a + b);
};
