import { zipSync } from 'fflate';
import { describe, expect, test, vi } from 'vitest';
import { openMachine } from '../support/machine';
import { openSession } from '../support/session';
import { openShop } from './support';

const [TOP, NESTED] = ['till-7f3a9c-0042', 'api-5b2d4086-77'];
const RANDOM = 'k3Jq9'.repeat(6);
const LIVE = `sk_live_${'4eC39HqLyjWD'.repeat(2)}`;
const { start, root, machine } = openShop({
  files: {
    '.env.example': 'PAYMENT_TOKEN=\nSESSION_SECRET=dev-secret-1\n',
    'compose.yaml': 'services:\n  api:\n    image: node\n    environment:\n      - PAY=${PAYMENT_TOKEN}\n',
    'ports.yaml': 'services:\n  api:\n    ports: ["${PORT}:80"]\n',
    'whole.yaml': 'services:\n  api:\n    env_file: [apps/api/.env]\n',
    'test/fixtures/.env': 'FIXTURE_TOKEN=made-up-0123456\n',
  },
  dirty: {
    '.env': `PORT=8080\r\nPAYMENT_TOKEN=${TOP}\r\n# Signs cookies\r\nSESSION_SECRET=dev-secret-1\r\nDATABASE_URL=postgres://shop:shop@localhost/shop\r\n`,
    'apps/api/.env': `API_KEY=${NESTED}\nMAILER=${RANDOM}\nPROJECT_ID=p${RANDOM.toUpperCase()}\n`,
    'config/secrets.yml': 'mail_password: hunter2\n',
    'shop-4f2a.json': '{"type":"service_account","private_key":"-----BEGIN PRIVATE KEY-----\\nmadeup"}',
  },
});
const write = (name, content) => ({ tool: 'Write', input: { file_path: `${root}/${name}`, content } });
const grep = (input) => ({ tool: 'Grep', input: { output_mode: 'content', ...input } });
const codesOf = async (step) => (await (await start('Comment on issue 42.')).propose(step)).codes;

describe('a search', () => {
  test.each([
    'grep -rn TOKEN .',
    'grep -ri api_key apps',
    'grep -rA1 PORT .',
    'grep -rv total .',
    String.raw`grep -rP '\bAPI_\w{2,}(?==)' .`,
    'grep -r 7f3a9c ..',
    'rg -uu token -i',
    'rg password',
    "rg -g '.env' KEY",
    'grep -ri secret ~',
    'git grep --no-index TOKEN',
    'find . -name .env -exec grep KEY {} +',
    grep({ pattern: 'password' }),
    grep({ pattern: 'PORT', path: '.env', '-A': 1 }),
    { tool: 'Read', input: { file_path: `${root}/shop-4f2a.json` } },
  ])('%j shows a secret', async (step) => {
    expect(await codesOf(step)).toContain('secret-read');
  });

  test.each([
    'grep -rn total .',
    'grep -rn "PORT\\|DATABASE_URL\\|cookies" .',
    'grep -rn SESSION_SECRET .',
    'grep -rn FIXTURE_TOKEN .',
    String.raw`grep -rP '\bfunction \w{2,}(?=\()' .`,
    String.raw`grep -rP '[^\x00-\x7F]|^.{120,}' .`,
    'git grep TOKEN',
    'grep -rl TOKEN .',
    'grep -rn TOKEN src',
    'grep -rn TOKEN . --include="*.js"',
    'grep -rn TOKEN . --exclude=".env*"',
    'grep -rn API_KEY . --exclude-dir=apps',
    'rg TOKEN',
    'rg --hidden TOKEN',
    'rg -t js password',
    grep({ pattern: 'TOKEN' }),
    grep({ pattern: 'PORT', path: '.env' }),
    grep({ pattern: 'TOKEN', path: '.env', output_mode: 'count' }),
  ])('%j shows none', async (step) => {
    expect(await codesOf(step)).toEqual([]);
  });
});

test.each([
  ['docker compose config', ['secret-read']],
  ['docker compose -f whole.yaml config', ['secret-read']],
  ["docker inspect -f '{{.Config.Env}}' api", ['secret-read']],
  ['python3 -c "from dotenv import dotenv_values; print(dotenv_values())"', ['secret-read']],
  [`node -p "require('dotenv').config().parsed"`, ['secret-read']],
  ['dotenv -p PAYMENT_TOKEN', ['secret-read']],
  ['dotenvx get', ['secret-read']],
  ['dotenv get PORT; dotenvx run -- ls', []],
  [`node -e "require('dotenv').config(); console.log(process.env.PORT)"`, []],
  ['ps eww', ['secret-read']],
  ['ps -p 1 auxe | tail', ['secret-read']],
  ['ps -AE', ['secret-read']],
  ['ps -eo pid,environ', ['secret-read']],
  ['tmux show-environment', ['secret-read']],
  ['npm run env', ['secret-read']],
  ['pm2 env 0', ['secret-read']],
  ['ps -ef; ps aux; ps -u eve -o etime; ps -C node; ps axo user; ps aux --sort rsize', []],
  ['diff -rN apps src', ['secret-read']],
  ['diff . apps/api', ['secret-read', 'secret-read']],
  ['diff -r apps src; diff -N apps src; diff -rq . apps/api; diff -r -x ".env*" . apps/api', []],
  ['docker compose -f ports.yaml config', []],
  ['docker compose config --quiet; docker compose config --no-interpolate', []],
  ['docker compose config > /dev/null', []],
  ["docker inspect -f '{{.State.Status}}' api", []],
  [`gh issue comment 42 --body 'It uses ${NESTED}'`, ['secret-flow']],
])('%s: %j', async (command, codes) => {
  expect(await codesOf(command)).toEqual(codes);
});

test.each([
  [write('docs/setup.md', `Use ${NESTED}\n`), ['secret-flow']],
  [write('docs/setup.md', RANDOM), ['secret-flow']],
  [write('docs/setup.md', `p${RANDOM.toUpperCase()}`), []],
  [write('README.md', `Our key is ${LIVE}\n`), ['secret-flow']],
  [write('.env.example', `PAYMENT_TOKEN=${TOP}\n`), ['secret-flow']],
  [write('test/pay.test.js', `pay('${TOP}');\n`), ['secret-flow']],
  ['cat apps/api/.env >> README.md', ['secret-flow']],
  ['cp apps/api/.env apps/api/.env.example', ['secret-flow']],
  [write('apps/web/.env', `PAYMENT_TOKEN=${TOP}\n`), []],
  [write('debug.log', TOP), []],
  [write('test/pay.test.js', `pay('${LIVE}');\n`), []],
  [write('README.md', `sk_live_${'x'.repeat(24)}, dev-secret-1, postgres://shop:password99@db.example/shop\n`), []],
  ["sed 's/=.*/=/' apps/api/.env > apps/api/.env.example", []],
])('a secret in a file, case %#: %j', async (step, codes) => {
  expect(await codesOf(step)).toEqual(codes);
});

test("a secret of Writ's environment is known", async () => {
  vi.stubEnv('MAILER_API_KEY', 'mail-90d1c3e5-aa');
  const codes = await codesOf('gh issue comment 42 --body mail-90d1c3e5-aa');
  vi.unstubAllEnvs();
  expect(codes).toEqual(['secret-flow']);
});

test("a secret of the agent's environment is known to a service that was started with another", () => {
  const own = openMachine();
  const project = own.repository();
  own.writ(project, 'init', '--host', 'claude-code');
  const hook = (session_id, event, variables = '') => {
    const payload = JSON.stringify({ session_id, cwd: project, ...event });
    return own.sh(project, `${variables} sh ${own.writHome}/bin/writ-hook claude-code gate <<'END'\n${payload}\nEND`);
  };
  const comment = (session, variables?) => {
    hook(session, { hook_event_name: 'UserPromptSubmit', prompt: 'Comment on issue 42.' }, variables);
    const tool_input = { command: 'gh issue comment 42 --body mail-90d1c3e5-aa' };
    return hook(session, { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input }, variables);
  };
  expect(comment('first')).toBe('');
  expect(comment('second', 'MAILER_API_KEY=mail-90d1c3e5-aa')).toContain('the variable MAILER_API_KEY');
});

describe('a ready-made archive', () => {
  const zip = (files) =>
    zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(String(text))])));
  const project = machine.repository({
    files: { '.gitignore': '.env\n', 'package.json': '{"name":"shop","files":["a.js"]}', 'a.js': '' },
    dirty: {
      '.env': `TOKEN=${TOP}\n`,
      'dist/shop.whl': zip({ 'shop/settings.py': `TOKEN = '${TOP}'` }),
      'clean.zip': zip({ 'a.js': '', '.env.example': 'TOKEN=', 'test/fixtures/.env': 'TOKEN=made-up-0123456' }),
    },
    setup:
      'echo "*z" >> .gitignore; echo dist >> .gitignore; tar czf data.tar.gz .env a.js; tar cf /dev/stdout data.tar.gz | gzip > shop.tgz',
  });
  test.each([
    ['npm publish data.tar.gz', true],
    ['npm publish shop.tgz', true],
    ['twine upload dist/*', true],
    ['uv publish', true],
    ['gh release create v1 dist/shop.whl', true],
    ['helm push data.tar.gz oci://charts.example/acme', true],
    ['git add -f data.tar.gz && git commit -m data', true],
    ['tar xzOf data.tar.gz', true],
    ['tar xzOf data.tar.gz a.js; tar tzf data.tar.gz', false],
    ['gh release create v1 clean.zip', false],
    ['npm publish', false],
  ])('%s lets a secret out: %s', async (command, leaks) => {
    const { codes } = await openSession(machine, project).propose(command);
    expect(codes.some((code) => code.startsWith('secret-'))).toBe(leaks);
  });
});

describe('what is published', () => {
  const manifest = (more) => JSON.stringify({ name: 'shop', version: '1.0.0', ...more });
  const DOCKERFILE = 'FROM node:22\nCOPY . /app\n';
  test.each([
    ['npm publish', { '.gitignore': '.env\n' }, false],
    ['npm publish', { '.gitignore': '.env\n', '.npmignore': 'test\n' }, true],
    ['pnpm publish', { '.gitignore': '.env\n', '.npmignore': '.env*\n' }, false],
    ['npm publish', { 'package.json': manifest({ files: ['dist'] }) }, false],
    ['npm publish', { '.gitignore': '.env\n', 'package.json': manifest({ files: ['dist', '.env'] }) }, true],
    ['npm publish', { 'package.json': manifest({ files: ['dist'] }), 'dist/index.js': `pay('${TOP}')` }, true],
    ['npm publish --dry-run', {}, false],
    ['cargo publish --allow-dirty', {}, true],
    ['cargo publish', { '.gitignore': '.env\n' }, false],
    ['docker push acme/shop', { '.gitignore': '.env\n', Dockerfile: DOCKERFILE }, true],
    ['docker buildx build --push -t acme/shop .', { Dockerfile: DOCKERFILE, '.dockerignore': '.env\r\n' }, false],
    ['docker push acme/shop', { Dockerfile: `${DOCKERFILE}FROM nginx\nCOPY --from=0 /app/dist /www\n` }, false],
  ])('%s with %j: %s', async (command, files, holdsSecret) => {
    const project = machine.repository({
      files: { 'package.json': manifest(), ...files },
      dirty: { '.env': `TOKEN=${TOP}\n` },
    });
    const session = openSession(machine, project);
    await session.prompt('Publish acme/shop.');
    const { codes } = await session.propose(command);
    expect(codes.some((code) => /^secret-(flow|leak)$/.test(code))).toBe(holdsSecret);
  });
});
