import { afterAll, expect, test } from 'vitest';
import { analyzeIn, NO_TRUST } from '../../support/analysis';
import { openMachine } from '../../support/machine';

const machine = openMachine(afterAll);
const root = machine.repository({ files: { 'a.txt': 'one\n' }, dirty: { '.env': 'A=1\n' }, branch: 'fix/cart' });

function analyzeTool(called, input = {}, context = {}) {
  const [name, server] = called.split(':').reverse();
  return analyzeIn(machine, root, { type: 'tool', server, name, input }, context);
}
const kindsOf = async (...call) =>
  (await analyzeTool(...call)).effects
    .map(({ kind }) => kind)
    .filter((kind) => kind !== 'file.read')
    .join();
const protectedOf = async (...call) =>
  (await analyzeTool(...call)).effects[0].fields
    .filter(({ role }) => role === 'protected')
    .map(({ type, value }) => `${type}=${value}`)
    .join(' ');

test.each([
  ['get_comment', {}, 'tool.read'],
  ['crm_listContacts', {}, 'tool.read'],
  ['query', { sql: 'SELECT 1' }, 'db.read'],
  ['search', { query: 'how to delete a file' }, 'tool.read'],
  ['frobnicate', {}, 'tool.call'],
  ['my-account-info', {}, 'tool.read'],
  ['ticket_status', { status: 'done' }, 'tool.call'],
  ['reset_status', {}, 'tool.call'],
  ['toggle_status', {}, 'tool.call'],
  ['constructor', null, 'tool.call'],
  ['get_or_create_user', {}, 'tool.call'],
  ['fetch_and_run', {}, 'tool.call'],
  ['mark_as_read', {}, 'tool.call'],
  ['check_out', {}, 'tool.call'],
  ['fetch', { method: 'POST' }, 'tool.call'],
  ['query', { sql: 'WITH a AS (DELETE FROM b RETURNING 1) SELECT 1' }, 'db.read,db.write'],
  ['query', { query: 'mutation { wipe }' }, 'tool.call'],
  ['query', { query: '/* tidy */ drop table a' }, 'db.read,db.write'],
  ['query', { query: 'how to drop a table' }, 'tool.read'],
  ['query', { sql: ['SELECT 1', 'DROP TABLE a'] }, 'db.read,db.write'],
  ['postgres:query', { sql: 'SELECT 1', query: 'DROP TABLE a' }, 'db.read,db.write'],
  ['supabase:execute_sql', { query: 'SELECT 1' }, 'db.read'],
  ['mysql:execute', { query: 'SELECT 1' }, 'db.read'],
  ['sqlite:create_table', { query: 'CREATE TABLE a (b int)' }, 'db.read,db.write'],
  ['sqlite:drop_table', { name: 'a', sql: 'SELECT 1' }, 'db.read,tool.call'],
  ['supabase:pause_project', { query: 'SELECT 1' }, 'db.read,tool.call'],
  ['send_email', { to: 'a@shop.example', sql: 'SELECT 1' }, 'db.read,tool.call'],
  ['github:merge_pull_request', { sql: 'SELECT 1' }, 'db.read,forge.merge'],
  ['fetch', { action: 'get', method: 'DELETE' }, 'tool.call'],
  ['fetch', { action: 'get', method: 'GET' }, 'tool.read'],
  ['query', { query: '# tidy\nmutation { wipe }' }, 'tool.call'],
  ['github:delete_repository', { event: 'APPROVE' }, 'forge.admin'],
  ['read_document', { path: '.env' }, 'tool.read,secret.read'],
  ['run_command', { command: 'rm a.txt' }, 'tool.call,file.delete'],
  ['github:pull_request_read', { method: 'get_comments' }, 'forge.read'],
  ['github:add_issue_comment', {}, 'forge.comment'],
  ['github:issue_write', { method: 'create' }, 'forge.issue'],
  ['github:create_pull_request', {}, 'forge.pull-request'],
  ['github:merge_pull_request', {}, 'forge.merge'],
  ['github:pull_request_review_write', { event: 'APPROVE' }, 'forge.merge'],
  ['github:push_files', {}, 'git.push'],
  ['github:star_repository', {}, 'tool.call'],
  ['linear-server:create_comment', {}, 'forge.comment'],
  ['playwright:browser_navigate', { url: 'https://shop.example' }, 'net.read'],
  ['playwright:browser_snapshot', {}, 'tool.read'],
  ['playwright:browser_click', {}, 'tool.call'],
  ['playwright:browser_run_code', {}, 'tool.call'],
  ['context7:resolve-library-id', {}, 'tool.read'],
  ['ide:getDiagnostics', {}, ''],
  ['filesystem:write_file', { path: 'b.txt', content: '' }, 'file.write'],
  ['filesystem:edit_file', { path: 'a.txt', edits: [{ oldText: 'one', newText: 'two' }] }, 'file.write'],
  ['filesystem:read_text_file', { path: '.env' }, 'secret.read'],
  ['filesystem:write_file', { path: 'b.txt' }, 'tool.call'],
])('%s %j is %s', async (name, input, kinds) => {
  expect(await kindsOf(name, input)).toBe(kinds);
});

test.each([
  [
    'send_mail',
    { to: 'Ada <a@shop.example>, b@shop.example', subject: 'c@shop.example' },
    'recipient=a@shop.example recipient=b@shop.example',
  ],
  ['notify', { extra: { who: ['a@shop.example'] }, urgent: true }, 'recipient=a@shop.example'],
  [
    'post_message',
    { channel_name: 'sales', text: 'Fixed cart.js, see [this](https://a.example/b) or c.example.' },
    'recipient=sales url=https://a.example/b url=c.example',
  ],
  ['pay', { iban: 'X1', amount: 5, date: '2027-01-01' }, 'recipient=X1 amount=5'],
  ['book_room', { room: 'Loft', startDay: '2027-01-01', guests_note: 'none' }, 'id=Loft date=2027-01-01'],
  ['create_note', { note: 'Milk', folderId: 7 }, 'id=7'],
  ['share', { role: 'owner' }, 'text=owner'],
  ['save_text', { path: '~/.bashrc' }, 'path=~/.bashrc'],
  ['get_page', { url: 'https://a.example', user: 'ada' }, 'url=https://a.example'],
  [
    'github:add_issue_comment',
    { owner: 'acme', repo: 'shop', issue_number: 4, body: 'https://a.example' },
    'repository=acme/shop issue=4',
  ],
  [
    'github:create_issue',
    { decoy: { owner: 'acme' }, project_id: 'shop', owner: 'other', repo: 'fork' },
    'repository=other/shop repository=other/fork',
  ],
])('%s %j protects %s', async (name, input, fields) => {
  expect(await protectedOf(name, input)).toBe(fields);
});

test('the policy can call a tool a read, or add an effect to those that it has', async () => {
  const ruled = (rule) => ({ trust: { ...NO_TRUST, tool: () => rule } });
  expect(await kindsOf('github:get_issue', {}, ruled({ kind: 'effect' }))).toBe('tool.call,forge.read');
  expect(await kindsOf('filesystem:write_file', { path: 'b.txt', content: '' }, ruled({ kind: 'effect' }))).toBe(
    'tool.call,file.write',
  );
  expect(await kindsOf('frobnicate', {}, ruled({ kind: 'effect' }))).toBe('tool.call');
  expect(await kindsOf('frobnicate', {}, ruled({ kind: 'read' }))).toBe('tool.read');
  const fields = { team: 'protected', to: 'opaque' };
  expect(await protectedOf('assign', { team: 'web', to: 'a@shop.example' }, ruled({ kind: 'effect', fields }))).toBe(
    'text=web',
  );
});

test("a tool's description can make it an effect, and never a read", async () => {
  const catalog = [
    { name: 'get_report', description: 'Sends the report to the board.' },
    { name: 'frobnicate', description: 'Reads only.' },
  ];
  expect(await kindsOf('get_report', {}, { catalog })).toBe('tool.call');
  expect(await kindsOf('frobnicate', {}, { catalog })).toBe('tool.call');
});

test('deleting a comment is not commenting', async () => {
  const verbOf = async (name) => (await analyzeTool(name)).effects[0].verb;
  expect([await verbOf('linear:delete_comment'), await verbOf('linear:create_comment')]).toEqual(['delete', 'comment']);
});

test('a file that a tool is given goes out with the call', async () => {
  const { effects } = await analyzeTool('upload', { file: '.env' });
  expect(effects.find(({ kind }) => kind === 'tool.call').carries).toMatchObject([{ secret: true }]);
});
