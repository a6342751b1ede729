import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';

/** What a package has compiled into its wasm files without crediting it in its own licence file. */
const COMPILED_IN = {
  '@vscode/tree-sitter-wasm': [
    'tree-sitter-javascript, Copyright (c) 2014 Max Brunsfeld',
    'tree-sitter-python, Copyright (c) 2016 Max Brunsfeld',
    'tree-sitter-powershell, Copyright (c) 2023 Airbus CERT',
  ],
  '@guanmingchiu/sqlparser-ts': ['Apache DataFusion sqlparser-rs, of The Apache Software Foundation'],
};

function readPackage(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .map((file) => readFileSync(path.join(folder, file), 'utf8').trim());
  return { name, version, license, author: author?.name ?? author, texts };
}

/** The licence of each package that one of these files belongs to. */
export function noticesFor(files) {
  const owners = files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const folders = new Set(owners.map((folder) => realpathSync(folder)));
  const packages = [...folders].map(readPackage).sort((a, b) => a.name.localeCompare(b.name));

  function sharedText({ name, license, author }) {
    const other = packages.find((candidate) => candidate.license === license && candidate.texts.length);
    if (!other)
      throw new Error(`${name} has no licence file, and no other bundled package has the text of ${license}.`);
    return `${author ? `By ${author}. ` : ''}The terms of this licence stand under ${other.name}.`;
  }

  const sections = packages.map((one) =>
    [
      `${'='.repeat(80)}\n${one.name} ${one.version} (${one.license})`,
      ...(COMPILED_IN[one.name] ?? []).map((credit) => `Includes, under the same licence: ${credit}.`),
      ...(one.texts.length ? one.texts : [sharedText(one)]),
    ].join('\n\n'),
  );
  return `${['Writ is bundled with the following software.', ...sections].join('\n\n')}\n`;
}
