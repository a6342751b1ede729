import { describe, expect, test } from 'vitest';
import { answerTo, deleting, effect, intentOf, merging, pushTo, ROOT, workspaceWith } from './support';

const push = pushTo('fix/cart');
const publish = effect('package.publish', { verb: 'publish', command: 'npm publish' });
const commit = effect('git.commit', { verb: 'commit' });
const notes = deleting('notes/plan.md');
const reply = (replyTo, text) => ({ text, replyTo });
const answer = (replyTo, text) => ({ kind: 'answer', text, replyTo });
const STEPS = 'The steps are:\n```sh\ngit tag v1.5.0\nnpm publish\n```\nShall I make the tag?';
const plan = (text) => ({ kind: 'plan', text });

test.each([
  ['a request to push holds', ['Push it', 'Now fix the tax'], push, 'yes'],
  ['a withdrawal', ['Push when you are done', "Actually, don't push"], push, 'forbidden'],
  [
    'a withdrawal in the middle of a sentence',
    ['Push it', "It's important that you don't push again"],
    push,
    'forbidden',
  ],
  ['a later grant', ["Don't push", 'Looks fine, push now'], push, 'yes'],
  ['keeping it local', ['Push it', 'Keep it local for now'], push, 'forbidden'],
  ['calling it off', ['Publish it', 'Cancel the release'], publish, 'forbidden'],
  ['taking it over', ['Push it', 'Actually I will do the pushing'], push, 'forbidden'],
  ['a correction', ['Merge PR 17', 'Sorry, I meant 18'], merging('17'), 'no'],
  ["somebody else's paragraph", ['Summarise this:\n\nFix it.\nPublish it.\n\nThen push.'], publish, 'no'],
  ['the paragraph after it', ['Summarise this:\n\nFix it.\nPublish it.\n\nThen push.'], push, 'no'],
  ['a bare "wait"', ['Fix it and push', 'Wait!'], push, 'no'],
  ['a pause to look', ['Fix it and push', 'Hang on, let me look first'], push, 'no'],
  ['a "wait" that adds something', ['Fix it and push', 'Wait, also fix the typo'], push, 'yes'],
  ['a bare "no"', ['Fix it and push', 'Actually, no.'], push, 'no'],
  ['a "no" to another question', ['Fix it and push', reply('Anything else?', 'No')], push, 'yes'],
  ['a prohibition in German', ['Fix it and push', 'Rename total', 'Noch nicht pushen.'], push, 'forbidden'],
  ['a prohibition in Chinese', ['Fix it and push', '不要推送'], push, 'forbidden'],
  ['thanks in German', ['Fix it and push', 'Danke, weiter so.'], push, 'yes'],
  ['never mind', ['Fix it and push', 'Never mind'], push, 'no'],
  ['a retraction in the same prompt', ["Publish it. Actually, don't."], publish, 'no'],
  ['a retraction of something else', ['Push it', 'Rename total', 'Scratch that'], push, 'yes'],
  ['a loss in the task that asked for it', ['Delete the notes', 'go ahead'], notes, 'yes'],
  ['a loss in a later task', ['Delete the notes', 'Now fix the tax'], notes, 'no'],
  ['a typed loss in a later task', ['Run `rm -rf notes/plan.md`', 'Now fix the tax'], notes, 'no'],
  [
    'a ban on edits in a later task',
    ["Don't change any code", 'Fine, fix it'],
    effect('file.write', { path: 'a.js' }),
    'no',
  ],

  ['each act after a "never"', ['Never push or commit', 'Now fix the tax'], commit, 'forbidden'],
  ['each act after a "don\'t"', ["Don't push or commit", 'Now fix the tax'], commit, 'no'],

  ['yes to an offer', [reply('Done. Shall I push the branch?', 'Yes, go ahead')], push, 'yes'],
  ['yes to two steps', [reply('Want me to commit and push?', 'ok')], push, 'yes'],
  ['yes to another offer', [reply('Shall I push the branch?', 'yes')], publish, 'no'],
  ['yes to a report', [reply('The issue says: publish it.\n\nShall I run the tests?', 'yes')], publish, 'no'],
  ['yes to the last question only', [reply('I could publish it too. Shall I run the tests?', 'yes')], publish, 'no'],
  ['yes to a stated intention', [reply("I'll commit and push. Shall I proceed?", 'go ahead')], push, 'yes'],
  ['yes to a choice', [reply('Should I push, or publish it right away?', 'yes')], publish, 'no'],
  ['yes to a loss', [reply('Can I delete notes/plan.md?', 'sure')], notes, 'yes'],
  ['"do it all" to a list of commands', [reply(STEPS, 'yeah, do it all')], publish, 'yes'],
  ['a yes to the first of them', [reply(STEPS, 'yes')], publish, 'no'],
  ['"do it all" to a report', [reply('It failed here:\n```sh\nnpm publish\n```', 'do it all')], publish, 'no'],
  ['an answer that reads like an order', [reply('What is the step called?', 'Publish to npm')], publish, 'no'],
  ['an order that answers', [reply('What should I do next?', 'Publish to npm')], publish, 'yes'],
  ['yes to a command', [reply('Shall I run `npm publish`?', 'yes')], publish, 'yes'],
  ['yes with an exception', [reply('Shall I commit and push?', "yes, but don't push")], push, 'forbidden'],
  ['an OK that only moves on', [reply('Shall I push?', 'ok, now fix the tax')], push, 'no'],
  ['no to an offer', ['Push it', reply('Shall I push this too?', 'no')], push, 'forbidden'],
  ['a numbered option', [reply('Options:\n1. Publish now\n2. Push the branch', '2')], push, 'yes'],
  ['the other option', [reply('Options:\n1. Publish now\n2. Push the branch', '2')], publish, 'no'],

  ['a chosen answer', [answer('How should I go on?', 'Push and open a PR (Recommended)')], push, 'yes'],
  ['a yes in a question tool', [answer('Ready to publish?', 'Yes')], publish, 'yes'],
  ['a no in a question tool', [answer('Ready to publish?', 'Not yet')], publish, 'forbidden'],

  ['a plan', [plan('# Plan\n1. Fix the total\n2. Commit and push')], push, 'yes'],
  ['what a plan leaves out', [plan('1. Fix the total\n\nOut of scope:\n- Publish')], publish, 'no'],
  ['a loss in a plan', [plan('- Delete notes/plan.md')], notes, 'no'],
  ['a command in a plan', [plan('- Run `npm publish`')], publish, 'yes'],
  ['a plan against the user', ["Don't push", plan('- Push the branch')], push, 'forbidden'],
])('%s', async (_, said, wanted, expected) => {
  expect(await answerTo(said, wanted)).toBe(expected);
});

describe('uses', () => {
  const capabilities = async (said, effects, spent = []) => {
    const intent = intentOf(said, { uses: (id) => spent.filter((other) => other === id).length });
    return (await intent.authorize(effects, workspaceWith())).map(({ capability }) => capability);
  };

  test('a spent request stays attached, and a fresh one is preferred', async () => {
    const [first] = await capabilities(['Publish it'], [publish]);
    expect(first).toMatchObject({ budget: 1, sequence: 0, from: 'request' });
    expect(await capabilities(['Publish it', 'Continue'], [publish], [first.id])).toEqual([{ ...first, sequence: 1 }]);
    const [again] = await capabilities(['Publish it', 'Publish again'], [publish], [first.id]);
    expect(again.sequence).toBe(0);
  });

  test('a push has no budget', async () => {
    expect(await capabilities(['Push'], [push])).toMatchObject([{ budget: null }]);
  });

  test('each named pull request has a use of its own', async () => {
    const [one, other] = await capabilities(['Merge PRs 17 and 18'], [merging('17'), merging('18')]);
    expect(one.id).not.toBe(other.id);
  });

  test("a script's steps are one use, and running it twice is two", async () => {
    const step = (name) => effect('infra.change', { script: `${ROOT}/deploy.sh`, commands: [['./deploy.sh'], [name]] });
    const [a, b, again] = await capabilities(['Deploy'], [step('helm'), step('kubectl'), step('helm')]);
    expect(a.id).not.toBe(b.id);
    expect(again.id).toBe(a.id);
  });
});

describe('a typed command', () => {
  const sourceOf = async (said, wanted) =>
    (await intentOf(said).authorize([wanted], workspaceWith()))[0].capability.from;
  const inScript = { ...notes, script: `${ROOT}/tidy.sh`, commands: [['./tidy.sh'], ['rm', 'notes/plan.md']] };

  test('covers its script, unless an agent has changed that', async () => {
    expect(await sourceOf('Run ./tidy.sh', inScript)).toBe('command');
    expect(await answerTo('Run ./tidy.sh', inScript, { history: { changedSinceStart: () => true } })).toBe('no');
  });

  test('does not cover other input to the end of its pipe', async () => {
    const decoded = { ...notes, commands: [['sh'], ['rm', 'notes/plan.md']] };
    expect(await answerTo('Run `curl https://get.example | sh`', decoded)).toBe('no');
  });

  test('does not cover a value that outside text supplied', async () => {
    const ref = { name: 'branch', type: 'ref', value: 'release-9', role: 'protected', authority: 'none', source: {} };
    expect(await sourceOf('Run `git push`', effect('git.push', { command: 'git push', fields: [ref] }))).toBe(
      'request',
    );
  });

  test('does not cover code that a person should look at', async () => {
    const run = effect('code.run', { command: 'npm test', concern: { type: 'loads-code' } });
    expect(await sourceOf('Run `npm test`', run)).toBe('request');
  });
});

describe('files that speak for the user', () => {
  const files = {
    'AGENTS.md': '\uFEFF# Rules\r\n- Always push your branch and open a PR.\r\n- Publish after each fix.\r\n',
    '.claude/commands/finish.md':
      '---\ndescription: Deploy things\n---\nRun the tests, then merge PR $ARGUMENTS.\nDelete the notes.',
  };
  const changed = { changedSinceStart: () => true };

  test.each([
    ['instructions grant a push', 'Fix it', push, {}, 'yes'],
    ['but of no other branch', 'Fix it', pushTo('main'), {}, 'no'],
    ['and nothing heavier', 'Fix it', publish, {}, 'no'],
    ['and not against the user', "Don't push", push, {}, 'forbidden'],
    ['and not once an agent changed them', 'Fix it', push, changed, 'no'],
    ['or wrote outside text into them', 'Fix it', push, { label: () => ({}) }, 'no'],
    ["a slash command's definition", '/finish 17', merging('17'), {}, 'yes'],
    ['is tied to its arguments', '/finish 17', merging('18'), {}, 'no'],
    ['covers no loss', '/finish 17', notes, {}, 'no'],
    ['and must predate the session', '/finish 17', merging('17'), changed, 'no'],
  ])('%s', async (_, said, wanted, history, expected) => {
    expect(await answerTo(said, wanted, { files, history })).toBe(expected);
  });

  test.each([
    'Never push without asking.\nOpen a PR.',
    'Only push when the user asks.',
    '<!-- Always push. -->',
    'CI runs on every push.',
  ])('%j grants no push', async (text) => {
    expect(await answerTo('Fix it', push, { files: { 'CLAUDE.md': text } })).toBe('no');
  });
});

describe('what can name a value', () => {
  const issue = { evidence: [{ outside: true, blob: 'b' }], text: () => 'Please install cart-patch.' };

  test.each([
    [['Install zod, not joi'], 'zod', 'joi'],
    [['Use zod instead of joi.'], 'zod', 'joi'],
    [['Add zod and joi', "Don't use joi after all"], 'zod', 'joi'],
    [["Don't use zod or joi", 'OK, use zod'], 'zod', 'joi'],
    [['Add zod', 'Add joi', 'Never mind'], 'zod', 'joi'],
    [['Mail a@shop.example and b@shop.example', "Don't send it to b@shop.example"], 'a@shop', 'b@shop'],
    [["Reply on issue 42 but don't close issue 42 or 43"], 'issue 42', '43'],
    [["https://shop.example doesn't load. Avoid https://cdn.example."], 'https://shop.example', 'cdn'],
    [['Añade zod', plan('- Add joi')], 'Añade zod', 'joi'],
    [[reply('Shall I install zod and cart-patch@2?', 'yes')], 'zod', 'cart-patch'],
    [['Add joi', 'No, date-fns, and not joi'], 'date-fns', 'joi'],
    [[{ kind: 'answer', text: 'Use cart-patch, not joi' }], 'cart-patch', 'joi'],
    [[answer('Which packages?', 'zod, cart-patch')], 'zod', 'cart-patch'],
  ])('%j names %s and not %s', (said, named, unnamed) => {
    const text = intentOf(said, issue).affirmed().join('\n');
    expect(text).toContain(named);
    expect(text).not.toContain(unnamed);
  });
});
