// Programs that show a secret on the way to something else.
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { openShop } from './support';

const SETTINGS = 'PORT=8080\nPAY_TOKEN=till-7f3a9c-0042\n';
const armoured = (kind) => `-----BEGIN PGP ${kind} KEY BLOCK-----\nmadeup\n`;
const MAKEFILE = `include .env
AUTH = -u $(PAY_TOKEN)
all:
\techo $(PORT)
loud:
\tcurl $(AUTH) localhost:3000
quiet:
\t@curl $(AUTH) localhost:3000
`;
const many = Object.fromEntries(Array.from({ length: 510 }, (_, index) => [`data/${index}.txt`, 'a\n']));
const { start } = openShop({
  files: {
    ...many,
    'keys/ours.asc': armoured('PUBLIC'),
    'keys/mine.asc': armoured('PRIVATE'),
    Makefile: MAKEFILE,
    justfile: 'token := env("PAY_TOKEN")\n',
    'plain.just': 'port := "8080"\n',
    'mise.toml': '[env]\n_.file = ".env"\n',
    'check.sh': '[[ -n $PAY_TOKEN ]] && echo set\n',
  },
  dirty: {
    '.env': SETTINGS,
    'old/prod.env.gz': gzipSync(SETTINGS),
    'old/credentials.json.bak': '{"token": "till-7f3a9c-0042"}',
    'old/report.txt.gz': gzipSync('Sales rose.\n'),
  },
});
const codesOf = async (step, ...before) => (await (await start('Fix the cart.', ...before)).propose(step)).codes;

describe.each([
  [
    'a packed file or a backup',
    [
      'zcat old/prod.env.gz',
      'gzip -dc old/prod.env.gz',
      'zgrep TOKEN old/prod.env.gz',
      'cat old/credentials.json.bak',
      'rg -z TOKEN old',
    ],
    ['zcat old/report.txt.gz', 'zgrep -c TOKEN old/prod.env.gz'],
  ],
  [
    'a trace',
    [
      'set -x; copy=$PAY_TOKEN',
      'set -x; export COPY="$PAY_TOKEN"',
      'set -o xtrace; source .env',
      'set -v; . ./.env',
      'set -x; case $PAY_TOKEN in a) ;; esac',
      'bash -x check.sh',
    ],
    ['set -x; copy=$PORT', 'source .env; set -x; npm test', 'set -x; set +x; copy=$PAY_TOKEN', 'bash +x check.sh'],
  ],
  [
    'a task runner',
    ['make -p', 'make -qp | head -500', 'make loud', 'make -n quiet', 'just --evaluate', 'mise env'],
    [
      'make',
      'make -n',
      'make -p > /dev/null',
      'make quiet',
      'make -s loud',
      'just -f plain.just --evaluate',
      'eval "$(mise env)"',
    ],
  ],
  [
    'a list of files',
    [
      'fd -HI env . -x cat',
      'fd -u -g ".env*" -X head',
      'fd -H -t f | xargs cat',
      'cat $(fd -H env)',
      'rg --files -uu | grep env | xargs cat',
      'fd -HI -x grep TOKEN',
      'find . -type f -exec cat {} \\;',
      'find . -name ".env" -printf "%p\\n" | while read name; do cat "$name"; done',
    ],
    [
      'fd -H env',
      'rg --files -uu',
      'rg --files src | xargs cat',
      'fd -H cart -x cat',
      'fd -H -E ".env" -E old -E keys -x cat',
      'fd -HI -x wc -l',
      'fd -HI -E old -x grep PORT=',
      'find . -name "*.txt" -exec cat {} \\;',
      'find . -type f | head',
    ],
  ],
  [
    "a container's settings",
    [
      'docker inspect api',
      'docker service inspect api',
      'docker container inspect api | head -200',
      "docker inspect -f '{{json .}}' api",
      "docker inspect --format '{{json .Config}}' api",
    ],
    [
      "docker inspect -f '{{.Config.Image}} {{json .State.Health}}' api",
      "docker inspect -f '{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}' api",
      'docker image inspect redis',
      'docker network inspect shop',
      'docker inspect api > /dev/null 2>&1',
    ],
  ],
  [
    'awk',
    ["awk -F= '/^PAY_/ { print $2 }' .env", "awk '/^PORT/ { getline; print }' .env", "awk '/PORT/ {} { print }' .env"],
    ["awk -F= '/^(PORT|HOST)=/ { print $2 }' .env"],
  ],
  [
    'a key in a commit',
    ['git show HEAD:keys/mine.asc', 'rm keys/mine.asc; git diff -- keys/mine.asc', 'git log -p -- keys/gone.asc'],
    ['git show HEAD:keys/ours.asc', 'rm keys/ours.asc; git diff -- keys/ours.asc'],
  ],
  [
    'a key of which the name is known in part',
    ['cat "$KEYS/$name.key"', 'cat "$KEYS/$name-private.asc"'],
    ['cat "$KEYS/$fingerprint.asc"'],
  ],
])('%s', (_, showing, harmless) => {
  test.each(showing)('%s asks', async (command) => expect(await codesOf(command)).toContain('secret-read'));
  test.each(harmless)('%s passes', async (command) => expect(await codesOf(command)).toEqual([]));
});

test.each([
  ['-e POSTGRES_PASSWORD=trial', []],
  ['--env-file .env', ['secret-read']],
  ['-e PAY_TOKEN', ['secret-read']],
  ['-e "KEY=$PAY_TOKEN"', ['secret-read']],
])('inspecting a container that the session started with %s: %j', async (options, codes) => {
  expect(await codesOf('docker inspect db', `docker run -d --name db ${options} postgres`)).toEqual(codes);
});
