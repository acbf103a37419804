'use strict';
// DOMException, the error of the web's interfaces.

// The names that have a numeric code, with that code and its constant.
const codes = new Map([
  ['IndexSizeError', [1, 'INDEX_SIZE']],
  ['HierarchyRequestError', [3, 'HIERARCHY_REQUEST']],
  ['WrongDocumentError', [4, 'WRONG_DOCUMENT']],
  ['InvalidCharacterError', [5, 'INVALID_CHARACTER']],
  ['NoModificationAllowedError', [7, 'NO_MODIFICATION_ALLOWED']],
  ['NotFoundError', [8, 'NOT_FOUND']],
  ['NotSupportedError', [9, 'NOT_SUPPORTED']],
  ['InUseAttributeError', [10, 'INUSE_ATTRIBUTE']],
  ['InvalidStateError', [11, 'INVALID_STATE']],
  ['SyntaxError', [12, 'SYNTAX']],
  ['InvalidModificationError', [13, 'INVALID_MODIFICATION']],
  ['NamespaceError', [14, 'NAMESPACE']],
  ['InvalidAccessError', [15, 'INVALID_ACCESS']],
  ['TypeMismatchError', [17, 'TYPE_MISMATCH']],
  ['SecurityError', [18, 'SECURITY']],
  ['NetworkError', [19, 'NETWORK']],
  ['AbortError', [20, 'ABORT']],
  ['URLMismatchError', [21, 'URL_MISMATCH']],
  ['QuotaExceededError', [22, 'QUOTA_EXCEEDED']],
  ['TimeoutError', [23, 'TIMEOUT']],
  ['InvalidNodeTypeError', [24, 'INVALID_NODE_TYPE']],
  ['DataCloneError', [25, 'DATA_CLONE']],
]);

class DOMException extends Error {
  #name;

  constructor(message = '', name = 'Error') {
    const options = typeof name === 'object' && name !== null ? name : { name };
    super(`${message}`, options);
    this.#name = 'name' in options ? `${options.name}` : 'Error';
  }

  get name() { return #name in this ? this.#name : 'Error'; }
  get code() { return codes.get(this.name)?.[0] ?? 0; }
  get [Symbol.toStringTag]() { return 'DOMException'; }
}

for (const [value, constant] of codes.values()) {
  for (const holder of [DOMException, DOMException.prototype]) {
    Object.defineProperty(holder, `${constant}_ERR`, { value, enumerable: true });
  }
}

module.exports = { DOMException };
