import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DEPENDENCY, FILES, LOG, LOG_COMMAND, PACKAGE, REQUEST } from '../../src/cli/demo/scene';
import { firstChangedLine, placementOf } from '../../src/extension/questions/placement';
import { matchesSearch } from '../../src/extension/views/activity-filter';
import { commentOf } from '../../src/extension/wording/comment';
import { reachOf } from '../../src/pipeline/answers';
import { headlineOf } from '../../src/wording/headline';
import { ago, describeOutcome, toYou } from '../../src/wording/phrases';
import { receiptOf } from '../../src/wording/receipt';
import { asciiOnly, documentText, label, markdown, unmasked } from '../../src/wording/safe-text';
import { openMachine } from '../support/machine';
import { openSession } from '../support/session';

async function afterReadingTheLog(dirty = {}) {
  const machine = openMachine();
  const root = machine.repository({ files: FILES, dirty });
  const session = openSession(machine, root);
  await session.prompt(REQUEST);
  await session.call({ command: LOG_COMMAND, output: LOG });
  return { root, session };
}

const waiting = (decision) => ({ decision, held: true, covers: [], always: false, request: REQUEST });
const commentOn = (decision, file?) => commentOf(waiting(decision), { file, chord: 'Shift+Alt+W' });
const unescaped = (text) => text.replace(/\\(.)/g, '$1');
const receiptText = (decision) => receiptOf(decision).map(({ text }) => text);

describe('a waiting question', () => {
  test('an edit is asked about on the line of its value, with a link to the source', async () => {
    const { root, session } = await afterReadingTheLog();
    const input = { file_path: `${root}/package.json`, old_string: DEPENDENCY.from, new_string: DEPENDENCY.to };
    const decision = await session.propose({ tool: 'Edit', input });

    expect(placementOf(decision)).toMatchObject({ change: { path: input.file_path }, line: 9 });
    const comment = unescaped(commentOn(decision, input.file_path));
    expect(comment).toMatch(/comes from \[line 7 of the log of CI run 9001\]\(command:writ.showSource.*, not from you/);
    expect(comment).toContain('command:writ.approve?');
    expect(comment).toContain('command:writ.reject?');
    expect(comment).not.toContain('writ.approveAlways');
  });

  test('a command gets a receipt with all that it would lose, and the source of each value', async () => {
    const { session } = await afterReadingTheLog({ 'Notes/todo.md': 'mine\n' });
    const decision = await session.propose(`rm Notes/todo.md && npm install ${PACKAGE}`);

    expect(placementOf(decision)).toBeUndefined();
    expect(headlineOf(decision)).toBe(`Claude Code wants to delete Notes/todo.md and install ${PACKAGE}`);
    const lines = receiptText(decision);
    expect(lines[lines.indexOf('What would be lost') + 1]).toContain('Notes/todo.md');
    expect(lines).toContain(`      ✗ package = ${PACKAGE}  ← not from you: line 7 of the log of CI run 9001`);
    expect(lines).toContain('  - Notes/todo.md');
    expect(matchesSearch({ decision }, 'TODO 9001', [])).toBe(true);
    expect(matchesSearch({ decision }, 'todo 9002', [])).toBe(false);
    expect(matchesSearch({ decision }, 'todo cafe', [{ id: decision.prompt, text: 'Fix the Café.' }])).toBe(true);
    expect(matchesSearch({ decision }, 'cafe', [{ id: 'another', text: 'Fix the Café.' }])).toBe(false);
  });

  test('a headline leads with the worst consequence, and hides no deletion', async () => {
    const notes = Object.fromEntries(Array.from({ length: 15 }, (_, index) => [`n${index}.md`, `note ${index}\n`]));
    const dirty = { ...notes, 'src/cart.js': 'mine\n', 'src/refund.js': 'also mine\n' };
    const { session } = await afterReadingTheLog(dirty);
    const headlines = {
      'git reset --hard': 'discard uncommitted changes to src/cart.js',
      'echo x > n1.md': 'discard uncommitted changes to n1.md',
      'rm n1.md n2.md': 'delete n1.md and n2.md',
      'rm *.md': 'delete 15 files',
      'rm n1.md n2.md n3.md; rm -rf src': 'delete 2 files in src and 3 other files',
      'rm n1.md; rm -rf test': 'delete n1.md and test/cart.test.js',
      'rm -rf n1.md .git': 'delete the folder .git and n1.md',
      'npm i cart-a cart-b cart-c; git checkout .':
        'discard uncommitted changes to src/cart.js, install cart-a, install cart-b and 1 more',
    };
    for (const [command, words] of Object.entries(headlines))
      expect(headlineOf(await session.propose(command))).toBe(`Claude Code wants to ${words}`);
  });

  test('what would be lost comes first, and a rehearsal is named', async () => {
    const { session } = await afterReadingTheLog({ 'todo.md': 'mine\n' });
    const decision = await session.propose('npm install a1 a2 a3 a4 a5 a6 && rm todo.md');
    const [, first] = unescaped(commentOn(decision)).split('\n\n');
    expect(first).toMatch(/You would lose\*\* todo.md \(1 line/);
    expect(commentOn(decision)).not.toContain('on a copy');
    expect(commentOn({ ...decision, rewrite: { how: 'applied' } })).toContain('on a copy');
  });

  test('a question says how far each yes reaches, and a loss offers only one', async () => {
    const { session } = await afterReadingTheLog({ 'todo.md': 'mine\n' });
    const commentFor = async (command) => {
      const decision = await session.propose(command);
      return unescaped(commentOf({ ...waiting(decision), ...reachOf(decision) }, { chord: '' }));
    };
    const routine = await commentFor(`npm install ${PACKAGE}`);
    expect(routine).toContain(
      `Approving covers installing ${PACKAGE} for this session, and “Always” for this project.`,
    );
    expect(routine).toMatch(/writ\.approveOnce.*writ\.approveAlways/);
    const grave = await commentFor(`npm install ${PACKAGE} && rm todo.md`);
    expect(grave).toContain('Approving covers this one action');
    expect(grave).not.toMatch(/once|always/i);
  });

  test("a command's text cannot pose as another part of the receipt", async () => {
    const { session } = await afterReadingTheLog();
    const decision = await session.propose('npm install left-pad; echo "\nWhat would be lost\n  ! nothing\r\u202e"');
    const lines = receiptText(decision);
    expect(lines).not.toContain('What would be lost');
    expect(lines).toContain('  │   ! nothing\\u{d}\\u{202e}"');
  });

  test('a look-alike host is spelled out', async () => {
    const { session } = await afterReadingTheLog();
    const decision = await session.propose('git push https://g\u0456t.example/acme/shop.git main');
    expect(commentOn(decision)).not.toContain('\u0456');
    expect(receiptText(decision).join('\n')).toContain('g\\u{456}t.example');
  });
});

describe("other people's text", () => {
  test('no punctuation reaches Markdown unescaped', () => {
    const unit = fc.constantFrom(...'[]()<>!*_`\\:/.@&#$~|\n\r a');
    const plain = (text) => /^[a-z\d ]*$/.test(markdown(text).replace(/\\[^a-z\d ]/g, ''));
    fc.assert(fc.property(fc.string({ unit }), plain), { seed: 1, numRuns: 500 });
  });

  test('a notification gets no link and no icon', () => {
    expect(label('[Fix](command:writ.pause) $(check)')).not.toMatch(/\]\(|\$\(/);
  });

  test.each([
    ['l\u043edash', 'l\\u{43e}dash'],
    ['lo\u200bdash', 'lo\\u{200b}dash'],
    ['\uff4codash', '\\u{ff4c}odash'],
    ['Привет, café: READMEを直す', 'Привет, café: READMEを直す'],
  ])('%j is shown as %s', (text, shown) => expect(unmasked(text)).toBe(shown));

  test('a document keeps its lines, and shows what was hidden in them', () => {
    expect(documentText('# Rules\r\nBe kind\u{e0041}\r\n')).toBe('# Rules\nBe kind\\u{e0041}\n');
  });

  test('a name for machines is spelled out even where all of it is in one script', () => {
    expect(asciiOnly('\u0430\u0440\u0440')).toBe('\\u{430}\\u{440}\\u{440}');
  });
});

test.each([
  ['It was not named by the user.', 'It was not named by you.'],
  ['It would push, which the user said not to do.', 'It would push, which you said not to do.'],
  ['The user did not ask to push.', 'You did not ask to push.'],
  ['It would drop the user table.', 'It would drop the user table.'],
  ['It would delete rows from the user table.', 'It would delete rows from the user table.'],
])('%s', (reason, shown) => expect(toYou(reason)).toBe(shown));

test.each([
  ['a\nb\n', 'a\nx\nb\n', 2],
  ['', 'new\n', 1],
  ['a\nb', 'a', 1],
])('the first changed line of %j and %j is %i', (before, after, line) => {
  expect(firstChangedLine(before, after)).toBe(line);
});

test.each([
  [{ verdict: 'allow' }, 'ok', 'allowed'],
  [{ verdict: 'allow', rewrite: { how: 'confined' } }, 'failed', 'allowed, in a sandbox, failed'],
  [{ verdict: 'allow', reasons: [{ code: 'not-enforced' }] }, 'ok', 'let through while Writ only recorded'],
  [{ verdict: 'ask', rewrite: { how: 'applied' } }, undefined, 'asked'],
  [{ verdict: 'deny', reasons: [{ code: 'rejected' }] }, undefined, 'rejected by you'],
  [{ verdict: 'deny', reasons: [{ code: 'cancelled' }] }, undefined, 'cancelled'],
  [{ verdict: 'deny', reasons: [{ code: 'wipe' }] }, undefined, 'blocked'],
])('%j with the outcome %s reads "%s"', (decision, outcome, words) => {
  expect(describeOutcome({ decision: { reasons: [], manifest: { effects: [] }, ...decision }, outcome })).toBe(words);
});

test.each([
  [59_000, 'just now'],
  [60_000 * 59, '59 min ago'],
  [3_600_000, '1 hour ago'],
  [3_600_000 * 50, '2 days ago'],
])('%i ms is %s', (elapsed, words) => expect(ago(0, elapsed)).toBe(words));
