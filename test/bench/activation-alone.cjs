// Prints the processor time, in ms, of loading the extension and running `activate` against an editor that does nothing.
const Module = require('node:module');

// An extension host has loaded these before any extension.
for (const name of ['child_process', 'crypto', 'fs', 'http', 'net', 'os', 'util']) require(`node:${name}`);

const inert = new Proxy(Object, {
  get: (target, key) => (key === 'prototype' ? target[key] : inert),
  apply: () => inert,
  construct: () => inert,
  set: () => true,
});
const api = require('node:fs').readFileSync(require.resolve('@types/vscode/index.d.ts'), 'utf8');
const vscode = Object.fromEntries(
  api.match(/(?<=^\t(?:export )?(?:namespace|class|enum) )\w+/gm).map((name) => [name, inert]),
);
const packageJSON = require('../../package.json');
const load = Module._load;
Module._load = (name, ...rest) => (name === 'vscode' ? vscode : load(name, ...rest));

const start = process.cpuUsage();
require(process.argv[2]).activate({
  subscriptions: [],
  globalState: inert,
  secrets: inert,
  extension: { packageJSON },
});
const { user, system } = process.cpuUsage(start);
console.log(Math.round((user + system) / 1000));
process.exit();
