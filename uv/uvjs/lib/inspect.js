'use strict';
// util.inspect and util.format, for the values that scripts commonly print. Unlike
// Node's, they have no colours, and do not set long arrays in columns.

const { Buffer } = require('buffer');
const { URL, URLSearchParams } = require('url');

const custom = Symbol.for('nodejs.util.inspect.custom');
const maxItems = 100;
const escapes = { '\b': '\\b', '\t': '\\t', '\n': '\\n', '\f': '\\f', '\r': '\\r', '\\': '\\\\' };

const isObject = (value) => Object(value) === value;
const isList = (value) => Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView));
const hex = (byte) => byte.toString(16).padStart(2, '0');
const counted = (count, what) => `${count} ${what}${count === 1 ? '' : 's'}`;

function quote(text) {
  const mark = ["'", '"', '`'].find((each) => !text.includes(each)) ?? "'";
  const escaped = text.replace(/[\0-\x1f\x7f-\x9f\\]/g, (char) => escapes[char] ?? `\\x${hex(char.charCodeAt(0)).toUpperCase()}`);
  return mark + escaped.replaceAll(mark, `\\${mark}`) + mark;
}

function primitive(value) {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'bigint') return `${value}n`;
  return Object.is(value, -0) ? '-0' : String(value);
}

function className(value) {
  if (Object.getPrototypeOf(value) === null) return 'Object: null prototype';
  return Object.getPrototypeOf(value).constructor?.name || 'Object';
}

// tidyStack gives goja's stack Node's form, without the frames of Go and of the built-in modules.
function tidyStack(stack) {
  const own = stack.replace(/\n\tat (.* \()?(native\)?|uvjs:.*)(?=\n)/g, '');
  return own.replace(/\n\tat (.*?)(\(\d+\))?(\)?)(?=\n)/g, '\n    at $1$3').trimEnd();
}

// summary is the text of a value that is more than its properties.
function summary(value) {
  if (typeof value === 'function') {
    if (Function.prototype.toString.call(value).startsWith('class')) return `[class ${value.name || '(anonymous)'}]`;
    return `[${className(value)}${value.name ? `: ${value.name}` : ' (anonymous)'}]`;
  }
  if (value instanceof Error) return tidyStack(String(value.stack || `[${value}]`));
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? 'Invalid Date' : value.toISOString();
  if (value instanceof RegExp) return String(value);
  if (value instanceof Number || value instanceof Boolean) return `[${className(value)}: ${value}]`;
  if (value instanceof Uint8Array && value instanceof Buffer) {
    const more = value.length > 50 ? ` ... ${counted(value.length - 50, 'more byte')}` : '';
    return `<Buffer ${Array.from({ length: Math.min(value.length, 50) }, (_, i) => hex(value[i])).join(' ')}${more}>`;
  }
  return '';
}

function prefix(value) {
  const name = className(value);
  if (Object.getPrototypeOf(value) === null) return `[${name}] `;
  if (name === 'Object' || name === 'Array') return '';
  if (value instanceof Map || value instanceof Set) return `${name}(${value.size}) `;
  return isList(value) ? `${name}(${value.length}) ` : `${name} `;
}

function keysOf(value) {
  if (ArrayBuffer.isView(value)) return [];
  let keys = Reflect.ownKeys(value).filter((key) => Object.prototype.propertyIsEnumerable.call(value, key));
  if (Array.isArray(value)) keys = keys.filter((key) => typeof key === 'symbol' || !/^\d+$/.test(key));
  if (!(value instanceof Error)) return keys;
  const hidden = ['cause', 'errors'].filter((key) => Object.hasOwn(value, key) && !keys.includes(key));
  return [...keys.filter((key) => key !== 'name' && key !== 'message' && key !== 'stack'), ...hidden];
}

function property(value, key, show) {
  const { get, set, enumerable } = Object.getOwnPropertyDescriptor(value, key);
  let name = typeof key === 'symbol' || /^[A-Za-z_]\w*$/.test(key) ? String(key) : quote(key);
  if (!enumerable) name = `[${name}]`;
  if (get || set) return `${name}: [${[get && 'Getter', set && 'Setter'].filter(Boolean).join('/')}]`;
  return `${name}: ${show(value[key])}`;
}

function items(value, show) {
  const isMap = value instanceof Map;
  if (!isMap && !(value instanceof Set) && !isList(value)) return [];
  const shown = [];
  for (const item of value) {
    if (shown.length === maxItems) return [...shown, `... ${counted((value.size ?? value.length) - maxItems, 'more item')}`];
    shown.push(isMap ? `${show(item[0])} => ${show(item[1])}` : show(item));
  }
  return shown;
}

const indent = (text) => text.replaceAll('\n', '\n  ');

function inspect(root, options = undefined) {
  const { depth = 2, breakLength = 80 } = options ?? {};
  const parents = [];
  const circular = [];
  let latestLevel = 0; // of the object that was begun last

  function show(value) {
    if (!isObject(value)) return primitive(value);
    const level = parents.length;
    const left = (depth ?? Infinity) - level;
    if (typeof value[custom] === 'function' && value.constructor?.prototype !== value) {
      const result = value[custom](left, { ...options, depth: left }, inspect);
      if (result !== value) return typeof result === 'string' ? result : show(result);
    }
    if (value instanceof URL) return `URL { href: ${quote(value.href)} }`;
    if (value instanceof URLSearchParams) return `URLSearchParams { ${quote(String(value))} }`;
    if (parents.includes(value)) {
      if (!circular.includes(value)) circular.push(value);
      return `[Circular *${circular.indexOf(value) + 1}]`;
    }

    const head = summary(value);
    const keys = keysOf(value);
    const [open, close] = !head && isList(value) ? '[]' : '{}';
    const isEmpty = keys.length === 0 && items(value, () => '').length === 0;
    if (head && keys.length === 0) return head;
    if (isEmpty) return prefix(value) + open + close;
    if (left < 0) return `[${className(value)}]`;

    latestLevel = level;
    parents.push(value);
    const entries = [...items(value, show), ...keys.map((key) => property(value, key, show))];
    parents.pop();

    const label = circular.includes(value) ? `<ref *${circular.indexOf(value) + 1}> ` : '';
    const start = label + (head ? `${head} ` : prefix(value)) + open;
    const line = `${start} ${entries.join(', ')} ${close}`;
    const fits = line.length + 2 * level + 9 <= breakLength && !line.includes('\n') && latestLevel - level < 3;
    return fits ? line : `${start}${indent(`\n${entries.join(',\n')}`)}\n${close}`;
  }

  return show(root);
}
inspect.custom = custom;

const number = (convert) => (value) => (typeof value === 'symbol' ? 'NaN' : primitive(typeof value === 'bigint' ? value : convert(value)));
const plain = (value) => (typeof value === 'string' ? value : inspect(value));
const hasOwnText = (value) => typeof value.toString === 'function' && !String(value.toString).includes('[native code]');

const verbs = {
  s: (value) => (!isObject(value) ? plain(value) : hasOwnText(value) ? String(value) : inspect(value, { depth: 0 })),
  d: number(Number),
  i: number(parseInt),
  f: number(parseFloat),
  j: (value) => JSON.stringify(value),
  o: (value) => inspect(value, { depth: 4 }),
  O: (value) => inspect(value),
  c: () => '',
};

function format(...args) {
  if (args.length < 2 || typeof args[0] !== 'string') return args.map(plain).join(' ');
  const text = args.shift().replace(/%([sdifjoOc%])/g, (whole, verb) => {
    if (verb === '%') return '%';
    return args.length > 0 ? verbs[verb](args.shift()) : whole;
  });
  return [text, ...args.map(plain)].join(' ');
}

module.exports = { format, inspect, tidyStack };
