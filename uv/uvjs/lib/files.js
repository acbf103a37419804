'use strict';
// require for files, by Node's rules for CommonJS. The require of goja_nodejs knows no
// "exports" in a package.json, and takes a module's folder from the call stack.

const { checkString, coded } = require('internal/errors');
const { compile, find, read } = require('internal/module_fs');

const cache = Object.create(null); // modules by their file's path
const manifests = new Map();
const resolved = new Map(); // paths, by the folder that asked and the id
const globalScope = { id: '[eval]', filename: '/[eval]', path: '/', exports: {} }; // the parent of what code outside a file requires
let main;

const folderOf = (path) => path.slice(0, path.lastIndexOf('/')); // the root is ''

function readJSON(path) {
  const text = read(path);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new SyntaxError(`${path}: ${error.message}`);
  }
}

function manifestOf(folder) {
  if (!manifests.has(folder)) {
    const path = find(`${folder}/package.json`);
    manifests.set(folder, (path && readJSON(path)) || {});
  }
  return manifests.get(folder);
}

const asFile = (path) => find(path) || find(`${path}.js`) || find(`${path}.json`);
const asIndex = (folder) => find(`${folder}/index.js`) || find(`${folder}/index.json`);

function asFolder(folder) {
  const entry = manifestOf(folder).main;
  return (typeof entry === 'string' && (asFile(`${folder}/${entry}`) || asIndex(`${folder}/${entry}`))) || asIndex(folder);
}

const asPath = (path) => (!/\/\.{0,2}$/.test(path) && asFile(path)) || asFolder(path);

const staysInside = (path) => !/(^|\/)(\.\.?|node_modules)(\/|$)/.test(path);
const isValidTarget = (target) => typeof target === 'string' && target.startsWith('./') && staysInside(target.slice(2));

// choose returns the target that applies to require, among conditions or alternatives.
function choose(target) {
  if (typeof target !== 'object' || target === null) return target;
  if (Array.isArray(target)) {
    const alternatives = target.map(choose).filter((each) => each !== undefined);
    return alternatives.find(isValidTarget) ?? alternatives.at(-1);
  }
  const conditions = Object.keys(target).filter((key) => ['node', 'require', 'default'].includes(key));
  return conditions.map((key) => choose(target[key])).find((each) => each !== undefined);
}

// exported returns the file that a package's "exports" give for a subpath, such as '.' or './fp'.
function exported(exports, subpath) {
  const bySubpath = Object.keys(exports)[0]?.startsWith('.') ? exports : { '.': exports };
  if (Object.hasOwn(bySubpath, subpath)) return choose(bySubpath[subpath]);
  const patterns = Object.keys(bySubpath).filter((key) => key.includes('*'));
  for (const pattern of patterns.sort((a, b) => b.indexOf('*') - a.indexOf('*') || b.length - a.length)) {
    const [start, end] = pattern.split('*');
    if (subpath.length >= pattern.length && subpath.startsWith(start) && subpath.endsWith(end)) {
      const match = subpath.slice(start.length, subpath.length - end.length);
      if (!staysInside(match)) throw coded(TypeError, 'ERR_INVALID_MODULE_SPECIFIER', `'${subpath}' is not a valid match for '${pattern}'`);
      const target = choose(bySubpath[pattern]);
      return isValidTarget(target) ? target.split('*').join(match) : target;
    }
  }
  return undefined;
}

function asPackage(id, from) {
  const [name] = id.match(/^(@[^/]*\/)?[^/]*/);
  for (let folder = from; ; folder = folderOf(folder)) {
    const home = `${folder}/node_modules/${name}`;
    const { exports } = manifestOf(home);
    if (exports) {
      const target = exported(exports, `.${id.slice(name.length)}`);
      if (isValidTarget(target)) return find(`${home}/${target}`);
      if (target) throw coded(Error, 'ERR_INVALID_PACKAGE_TARGET', `The "exports" of ${home}/package.json give '${id}' the invalid target ${target}`);
      throw coded(Error, 'ERR_PACKAGE_PATH_NOT_EXPORTED', `'${id}' is not among the "exports" of ${home}/package.json for require`);
    }
    const path = asPath(`${folder}/node_modules/${id}`);
    if (path || folder === '') return path;
  }
}

function locate(id, folder) {
  if (id.startsWith('/')) return asPath(id);
  if (/^\.\.?(\/|$)/.test(id)) return asPath(`${folder}/${id}`);
  return id !== '' && !id.startsWith('node:') && asPackage(id, folder);
}

function resolve(id, parent) {
  const folder = folderOf(parent ?? '/');
  const key = `${folder}\0${id}`;
  const path = resolved.get(key) ?? locate(id, folder);
  if (!path) throw coded(Error, 'MODULE_NOT_FOUND', `Cannot find module '${id}'${parent ? `, which ${parent} requires` : ''}`);
  resolved.set(key, path);
  return path;
}

function requireOf(module) {
  function require(id) {
    checkString(id, 'id');
    return binding.isBuiltin(id) ? binding.requireBuiltin(id) : load(resolve(id, module.filename), module);
  }
  require.resolve = (id) => {
    checkString(id, 'request');
    return binding.isBuiltin(id) ? id : resolve(id, module.filename);
  };
  return Object.assign(require, { cache, main });
}

// The main module's parent is null. Older packages go by that to tell a program from a library.
function load(filename, parent) {
  if (cache[filename]) return cache[filename].exports;
  const isMain = parent === null;
  const module = { id: isMain ? '.' : filename, filename, path: folderOf(filename) || '/', exports: {}, loaded: false };
  Object.defineProperty(module, 'parent', { value: parent, writable: true, configurable: true });
  if (isMain) main = module;
  module.require = requireOf(module);
  cache[filename] = module; // first, for the sake of cycles
  try {
    if (filename.endsWith('.json')) module.exports = readJSON(filename);
    else compile(filename, read(filename)).call(module.exports, module.exports, module.require, module, filename, module.path);
    module.loaded = true;
  } finally {
    if (!module.loaded) delete cache[filename];
  }
  return module.exports;
}

module.exports = {
  requireFromRoot: (id) => load(resolve(id), globalScope),
  runMain: (path) => load(resolve(path.startsWith('/') ? path : `/${path}`), null),
};
