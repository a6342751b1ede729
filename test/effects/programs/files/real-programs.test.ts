import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { analyzeIn } from '../../../support/analysis';
import { openMachine, put } from '../../../support/machine';
import { propertyRuns } from '../../../support/property';
import { changesBetween, treeOf } from '../../../support/tree';

const machine = openMachine(afterAll);
const runs = propertyRuns(60);
let folders = 0;

/** In the temp folder, so that no question of loss starts git. No name or link leads out of it. */
function messyFolder() {
  const root = path.join(machine.temp, `case${folders++}`, 'deep', 'enough');
  const files = {
    a: 'one\ntwo\n',
    b: 'b = 1\r\nno end',
    'd/a': 'inner\n',
    'd/e/größe 1': 'ß\n',
    'f/x.log': '',
    run: 'true\n',
  };
  for (const [file, content] of Object.entries(files)) put(path.join(root, file), content);
  fs.chmodSync(path.join(root, 'run'), 0o755);
  fs.mkdirSync(path.join(root, 'empty'));
  for (const [link, target] of Object.entries({ la: 'a', ld: 'd', dangling: 'gone' }))
    fs.symlinkSync(target, path.join(root, link));
  return root;
}

/** Says whether Writ called its delta exact, and fails if it then differs from what the real programs do. */
async function agrees(command) {
  const root = messyFolder();
  const top = path.resolve(root, '../..');
  const before = treeOf(top);
  const { delta } = await analyzeIn(machine, machine.home, command, { cwd: root });
  if (delta.exact) {
    spawnSync('bash', ['-c', command], { cwd: root, env: machine.env, stdio: 'ignore' });
    expect(delta.files, command).toEqual(changesBetween(before, treeOf(top)));
  }
  fs.rmSync(top, { recursive: true });
  return delta.exact;
}

const oneOf = (list) => fc.constantFrom(...list.split('|'));
const words = (...parts) => fc.tuple(...parts).map((all) => all.join(' '));
const name = oneOf(
  'a|b|d|d/|d/.|d/a|d/e|f|f/x.log|run|empty|la|ld|ld/|ld/a|dangling|new|new/|new/x|d/new|a/|a/x|d/../b|gone/../b|d/*',
);
const step = fc.oneof(
  words(oneOf('rm|rm -f|rm -r|rm -rf|rm -d|rmdir|rmdir -p|unlink|mkdir|mkdir -p|touch|touch -c|truncate -s 0'), name),
  words(
    oneOf('mv|mv -f|mv -n|mv -T|cp|cp -r|cp -a|cp -p|cp -n|cp -rT|ln -s|ln -sf|ln -sfn|install -m 644|install -D'),
    name,
    name,
  ),
  words(oneOf('mv|cp|cp -r|rm -r|mv -t|mkdir'), name, name, name),
  words(oneOf('chmod +x|chmod -x|chmod 644|chmod -R 755|chmod g+x|chmod -R u+x|tee <<<hi'), name),
  words(oneOf('cat|head -n 1|tail -n 1|tail -n +2|head -1'), name, oneOf('>|>>'), name),
  words(oneOf('sed -i s/o/0/g|sed -i.bak 1d'), name),
  words(
    fc.constant('find'),
    name,
    oneOf("-name a|-type f|-name '*.log' -o -empty|-mindepth 1|! -type d"),
    oneOf('-delete|-exec rm {} +'),
  ),
);

test.runIf(process.platform === 'linux')('an exact delta is what the real programs do', async () => {
  const exact = [];
  const line = words(step, oneOf(';|&&'), step, fc.constantFrom(';', '&&', '||'), step);
  await fc.assert(
    fc.asyncProperty(line, async (command) => void exact.push(await agrees(command))),
    { ...runs, endOnFailure: true },
  );
  expect(exact.filter(Boolean).length).toBeGreaterThan(runs.numRuns / 3);
});

test.runIf(process.platform === 'linux')('an exact edit is what the real sed does', async () => {
  const piece = fc.constantFrom(
    ...String.raw`o n e . * ^ $ [a-n] [^o] \(o\) (e) \+ + ? \. \w = [[:space:]] \b`.split(' '),
  );
  const pattern = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(''));
  const address = fc.constantFrom('', '', '1', '$', '2,$', '1,1', '/o/', '/one/,/two/', '1!');
  const substitution = fc
    .tuple(pattern, fc.constantFrom('', 'X', '[&]', '\\1', '\\n', '\\&\\/'), fc.constantFrom('', 'g'))
    .map((parts) => `s/${parts.join('/')}`);
  const command = words(
    address,
    fc.oneof({ arbitrary: substitution, weight: 3 }, oneOf('d|p|a new|i\\  new; p|c\\\n  new')),
  );
  const line = fc
    .tuple(oneOf('-i|-i -E|-ni'), command, command, oneOf('a|b|a d/a'))
    .map(([flags, one, other, file]) => `sed ${flags} -e '${one}' -e '${other}' ${file}`);
  const exact = [];
  await fc.assert(
    fc.asyncProperty(line, async (text) => void exact.push(await agrees(text))),
    { ...runs, endOnFailure: true },
  );
  expect(exact.filter(Boolean).length).toBeGreaterThan(runs.numRuns / 5);
});

test.each([
  'rm -rf d',
  'mv a b',
  'cp -r d lib',
  'cp -r d/. f',
  'mv d f && rm f/d/a',
  'chmod +x a && ln -s a start',
  'cd d && rm a; mv e ../f/',
  'mv d/* missing/; rm -r d',
  'mkdir -p x/y && touch x/y/z',
  'cat a d/a > both',
  "find . -name '*.log' -delete",
  'mv a x; mv x a',
])('%s is exact', async (command) => {
  expect(await agrees(command)).toBe(true);
});
