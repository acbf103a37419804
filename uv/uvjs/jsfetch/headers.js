'use strict';
// Headers. A name or a value that could end its line is refused, so it stays text.

const isToken = (text) => /^[!#$%&'*+.^`|~\w-]+$/.test(text);

function nameOf(name) {
  name = `${name}`;
  if (!isToken(name)) throw new TypeError(`${JSON.stringify(name)} is an invalid header name`);
  return name.toLowerCase();
}

// The message leaves the value out, as it may be a secret.
function valueOf(name, value) {
  value = `${value}`;
  let start = 0;
  let end = value.length;
  while (start < end && ' \t\r\n'.includes(value[start])) start++;
  while (start < end && ' \t\r\n'.includes(value[end - 1])) end--;
  value = value.slice(start, end);
  if (/[^\t\x20-\x7e\x80-\xff]/.test(value)) {
    throw new TypeError(`The header "${name}" has an invalid value: it holds a control character, or one beyond Latin-1`);
  }
  return value;
}

class Headers {
  #values = new Map(); // the list of values, by name in lower case

  constructor(init = {}) {
    if (typeof init !== 'object' || init === null) throw new TypeError('Headers are made from an object, or from pairs');
    for (const pair of init[Symbol.iterator] ? init : Object.entries(init)) {
      if (typeof pair === 'string' || pair?.length !== 2) throw new TypeError('A header must be a pair of a name and a value');
      this.append(pair[0], pair[1]);
    }
  }

  append(name, value) {
    name = nameOf(name);
    value = valueOf(name, value);
    if (this.#values.has(name)) this.#values.get(name).push(value);
    else this.#values.set(name, [value]);
  }

  set(name, value) { this.#values.set(nameOf(name), [valueOf(name, value)]); }
  delete(name) { this.#values.delete(nameOf(name)); }
  has(name) { return this.#values.has(nameOf(name)); }
  get(name) { return this.#values.get(nameOf(name))?.join(nameOf(name) === 'cookie' ? '; ' : ', ') ?? null; }
  getSetCookie() { return [...this.#values.get('set-cookie') ?? []]; }

  * entries() {
    for (const name of [...this.#values.keys()].sort()) {
      if (name === 'set-cookie') yield* this.getSetCookie().map((value) => [name, value]);
      else if (this.has(name)) yield [name, this.get(name)];
    }
  }

  * keys() { for (const [name] of this) yield name; }
  * values() { for (const [, value] of this) yield value; }
  forEach(fn, self = undefined) { for (const [name, value] of this) fn.call(self, value, name, this); }

  [Symbol.iterator]() { return this.entries(); }
  get [Symbol.toStringTag]() { return 'Headers'; }

  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    return `Headers ${inspect(Object.fromEntries(this), options)}`;
  }
}

module.exports = { Headers, isToken };
