'use strict';
// Request and Response. A body is not a stream: it is read whole, when it is asked for.

const { Headers, isToken } = require('internal/fetch/headers');
const { decode, encode } = binding;

const usualMethods = ['DELETE', 'GET', 'HEAD', 'OPTIONS', 'POST', 'PUT'];
const statusesWithoutBody = [101, 103, 204, 205, 304];

// A source is where a body comes from. Its read gives an ArrayBuffer or a promise of one,
// which the caller must not change, and its cancel gives up on the body.
const inMemory = (buffer) => ({ read: () => buffer, cancel() {} });

// sourceOf copies a script's body, and gives the headers its type unless they have one.
function sourceOf(body, headers) {
  if (body === undefined || body === null) return null;
  if (body instanceof ArrayBuffer) return inMemory(body.slice(0));
  if (ArrayBuffer.isView(body)) return inMemory(body.buffer.slice(body.byteOffset, body.byteOffset + body.byteLength));
  if (body[Symbol.asyncIterator]) throw new TypeError('A body cannot be a stream: give a string or bytes');
  const type = body instanceof URLSearchParams ? 'application/x-www-form-urlencoded' : 'text/plain';
  if (!headers.has('content-type')) headers.set('content-type', `${type};charset=UTF-8`);
  return inMemory(encode(`${body}`));
}

// shared lets a message and its clones each read one source.
function shared(source) {
  let result;
  let readers = 2;
  return {
    read() {
      result = result ?? source.read();
      return result;
    },
    cancel() { if (--readers === 0) source.cancel(); },
  };
}

let attach; // gives a message its headers and its source
let take; // uses up a message's source
let share; // gives a second source for a message's body

class Message {
  #headers;
  #source = null;
  #used = false;

  static {
    attach = (message, headers, source) => {
      message.#headers = headers;
      message.#source = source;
    };
    take = (message) => {
      if (message.#used) throw new TypeError('Body is unusable: Body has already been read');
      message.#used = message.#source !== null;
      return message.#source;
    };
    share = (message) => {
      if (message.#used) throw new TypeError('Body is unusable: Body has already been read');
      message.#source = message.#source && shared(message.#source);
      return message.#source;
    };
  }

  get headers() { return this.#headers; }
  get bodyUsed() { return this.#used; }
  get body() { return this.#source && { cancel: async () => { take(this).cancel(); } }; }

  async #read() { return take(this)?.read() ?? new ArrayBuffer(0); }

  async arrayBuffer() { return (await this.#read()).slice(0); }
  async bytes() { return new Uint8Array(await this.arrayBuffer()); }
  async text() { return decode(await this.#read()); }
  async json() { return JSON.parse(await this.text()); }
}

const fix = (object, fields) => {
  for (const [name, value] of Object.entries(fields)) Object.defineProperty(object, name, { value, enumerable: true, configurable: true });
};

function urlOf(input) {
  let url;
  try {
    url = new URL(`${input}`);
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${input}`, { cause });
  }
  if (url.username || url.password) throw new TypeError('A request\'s URL cannot include credentials: use an Authorization header');
  return url.href;
}

function methodOf(method) {
  const upper = `${method}`.toUpperCase();
  if (!isToken(upper)) throw new TypeError(`'${method}' is not a valid HTTP method.`);
  if (['CONNECT', 'TRACE', 'TRACK'].includes(upper)) throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return usualMethods.includes(upper) ? upper : `${method}`;
}

class Request extends Message {
  constructor(input, init = undefined) {
    super();
    const base = input instanceof Request ? input : undefined;
    const url = base?.url ?? urlOf(input);
    const method = methodOf(init?.method ?? base?.method ?? 'GET');
    const redirect = init?.redirect ?? base?.redirect ?? 'follow';
    const signal = (init?.signal === undefined ? base?.signal : init.signal) ?? new AbortController().signal;
    if (!['follow', 'manual', 'error'].includes(redirect)) throw new TypeError(`redirect must be 'follow', 'manual' or 'error'`);
    if (!(signal instanceof AbortSignal)) throw new TypeError('signal must be an AbortSignal');

    const headers = new Headers(init?.headers ?? base?.headers);
    const source = sourceOf(init?.body, headers) ?? (base ? take(base) : null);
    if (source && (method === 'GET' || method === 'HEAD')) throw new TypeError('Request with GET/HEAD method cannot have body.');
    attach(this, headers, source);
    fix(this, { method, url, redirect, signal });
  }

  clone() {
    const copy = new Request(this.url, { method: this.method, redirect: this.redirect, signal: this.signal });
    attach(copy, new Headers(this.headers), share(this));
    return copy;
  }
}

class Response extends Message {
  constructor(body = null, init = undefined) {
    super();
    const status = Number(init?.status ?? 200);
    if (!(status >= 200 && status <= 599)) throw new RangeError('status must be in the range of 200 to 599');
    if (body !== null && statusesWithoutBody.includes(status)) throw new TypeError(`A response with status ${status} cannot have a body`);
    const headers = new Headers(init?.headers);
    attach(this, headers, sourceOf(body, headers));
    fix(this, { status, statusText: `${init?.statusText ?? ''}`, url: '', redirected: false, type: 'default' });
  }

  static json(value, init = undefined) {
    const headers = new Headers(init?.headers);
    if (!headers.has('content-type')) headers.set('content-type', 'application/json');
    return new Response(JSON.stringify(value), { ...init, headers });
  }

  get ok() { return this.status >= 200 && this.status <= 299; }

  clone() { return responseOf({ ...this }, new Headers(this.headers), share(this)); }
}

function responseOf(fields, headers, source) {
  const response = new Response();
  attach(response, headers, source);
  fix(response, fields);
  return response;
}

module.exports = { Request, Response, responseOf, statusesWithoutBody, take };
