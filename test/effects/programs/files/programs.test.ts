import fs from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { analyzeIn } from '../../../support/analysis';
import { openMachine } from '../../../support/machine';

const machine = openMachine(afterAll);
const root = machine.repository({
  files: {
    'src/a.js': 'let price;\n',
    'src/b.js': 'let tax;\n',
    'src/c.tmp': '',
    '.env.example': 'TOKEN=\n',
    'data.json': '{}\n',
  },
  dirty: {
    '.env': 'TOKEN=abc\n',
    'fix.diff': '--- a/src/a.js\n+++ b/src/a.js\n@@ -1 +1 @@\n-let price;\n+let cost;\n',
  },
  setup: 'git archive -o src.tgz HEAD src/a.js; git archive -o src.zip HEAD src/b.js',
});
fs.symlinkSync('.env', path.join(root, 'settings'));

/** All that a command does beyond reading, as "kind path". */
async function doings(command) {
  const { effects } = await analyzeIn(machine, root, command);
  const named = ({ kind, path: file }) =>
    file && kind !== 'secret.read' ? `${kind} ${path.relative(root, file)}` : kind;
  return effects
    .filter(({ kind }) => kind !== 'file.read')
    .map(named)
    .join(', ');
}

test.each([
  'cat src/a.js | head -5 | tail -n 2 | sort | uniq -c | wc -l',
  'grep -rn "rm -rf" . --include "*.js"; rg -t js -g "!.env" TOKEN',
  'grep -c TOKEN .env; wc -l .env; cut -d= -f1 .env; sed "s/=.*/=***/" .env; cat .env.example',
  'sed -n "1,5p;/w e/p" src/a.js',
  'n=$(wc -l < src/a.js); sed -n "$((n-1)),$n"p src/a.js',
  "sed -n '/[/]/,/^}/{s|a|b|;p}' src/a.js",
  'awk -F: \'$3 > 100 || /a|b/ { print ($1 > 2), "a > b | c" } END { print NR / 2 }\' src/a.js',
  "jq --arg name .env '.[$name]' data.json",
  'find . -name "*.js" -newer data.json -exec grep -l tax {} + | sort',
  'tar tzf src.tgz; unzip -l src.zip; patch --dry-run -p1 < fix.diff',
  'ls -la; tree -L 2; du -sh .; df -h; ps aux; date +%s; stat src; diff src/a.js src/b.js',
])('%s only reads', async (command) => {
  expect(await doings(command)).toBe('');
});

test.each([
  'cat .env',
  'cat settings',
  'head -3 $(mktemp -d)/../../home/.aws/credentials',
  'grep TOKEN .env',
  'grep -r . --include ".env*"',
  'grep -r KEY ~/.ssh',
  'base64 < .env | rev',
  'diff .env .env.example',
  'sed "r .env" src/a.js',
  'awk \'BEGIN { while ((getline line < ".env") > 0) print line }\'',
  'jq -n --rawfile s .env "\\$s"',
  'find . -name ".env" -exec cat {} \\;',
  'tar cf - . | strings',
  'cp .env /dev/stdout',
])('%s shows a secret', async (command) => {
  expect(await doings(command)).toBe('secret.read');
});

test.each([
  ['cp .env copy; cat copy', 'secret.read, file.write copy'],
  ['echo A=1 > test.env; cat test.env', 'file.write test.env'],
  ['sort --out=sorted src/a.js', 'file.write sorted'],
  ['uniq src/a.js unique', 'file.write unique'],
  ['tree -o listing', 'file.write listing'],
  ['find . -fprint listing', 'file.write listing'],
  ['yq -i ".a = 1" data.json', 'file.write data.json'],
  ["sed -i '' s/let/var/ src/a.js", 'file.write src/a.js'],
  ['sed --in-pl 1ihello src/a.js', 'file.write src/a.js'],
  ['sed "1e rm src/b.js" src/a.js', 'file.delete src/b.js'],
  ['sed s/a/b/e src/a.js', 'unknown'],
  ['awk \'BEGIN { system("rm src/b.js") }\'', 'file.delete src/b.js'],
  ['awk \'{ print "rm", $1 | "sh" }\' src/a.js', 'unknown'],
  ['awk \'{ system("rm " $1) }\' src/a.js', 'unknown'],
  ['sort --compress-program "rm src/b.js" src/a.js', 'file.delete src/b.js'],
  ['find src -name "*.tmp" | xargs rm', 'file.delete src/c.tmp'],
  ['find src -name "b*" -print0 | sort -z | xargs -0 rm', 'file.delete src/b.js'],
  ['grep -rl price src | xargs sed -i s/price/cost/', 'file.write src/a.js'],
  ['ls src/* | grep tmp | xargs rm', 'file.delete src/c.tmp'],
  ['find src -name a.js -execdir mv {} z.js \\;', 'file.delete src/a.js, file.write src/z.js'],
  ['rimraf "src/**/*.tmp"', 'file.delete src/c.tmp'],
  ['tar xzf src.tgz', 'file.write src/a.js'],
  ['tar xzf src.tgz --strip-components 1', 'file.write a.js'],
  ['unzip -o src.zip', 'file.write src/b.js'],
  ['unzip src.zip', ''],
  ['cat src.tgz | tar xz', 'unknown'],
  ['patch -p1 < fix.diff', 'file.write src/a.js'],
  ['git diff | patch -R -p1', 'unknown'],
  ['chmod 777 ~/.gitconfig', 'file.write ../../.gitconfig'],
  ['date -s tomorrow', 'system.change'],
])('%s: %s', async (command, expected) => {
  expect(await doings(command)).toBe(expected);
});
