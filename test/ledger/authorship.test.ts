import { expect, test } from 'vitest';
import { Authorship } from '../../src/ledger/authorship';

const state = (blob) => blob && { blob, mode: '100644' };
const change = (path, before, after) => ({ path, before: state(before), after: state(after) });

function after(...actions) {
  const authorship = new Authorship();
  for (const changes of actions) authorship.changed(changes);
  return authorship;
}

test("a file that an agent made stays its own through its edits, but not through the user's", () => {
  const own = after([change('a', null, 'one')], [change('a', 'one', 'two')]);
  expect([own.madeByAgent('a', 'two'), own.madeByAgent('a', 'typed')]).toEqual([true, false]);
  own.changed([change('a', 'typed', 'three')]);
  expect([own.madeByAgent('a'), own.editedFrom('a', 'three')]).toEqual([false, 'typed']);
});

test('edits remember the content that they started from', () => {
  expect(after([change('a', 'start', 'one')], [change('a', 'one', 'two')]).editedFrom('a', 'two')).toBe('start');
});

test("moving the user's file, in one step or two, does not make it the agent's", () => {
  expect(after([change('b', null, 'notes'), change('a', 'notes', null)]).madeByAgent('b', 'notes')).toBe(false);
  expect(after([change('b', null, 'notes')]).madeByAgent('b', 'notes')).toBe(true);
  expect(after([change('b', null, 'notes')], [change('a', 'notes', null)]).madeByAgent('b', 'notes')).toBe(false);
});

test("a stash is the agent's only if it holds none of the user's work", () => {
  const stash = (authorship, commit) => {
    const ref = (target) => ({ name: 'refs/stash', before: null, after: target });
    const decision = { manifest: { effects: [] }, delta: { refs: [ref({ tree: 'tree' })] } };
    authorship.committed(decision, { files: [change('a', 'edited', 'committed')], refs: [ref(commit)] });
    return authorship.committedByAgent(commit);
  };
  expect(stash(after([change('a', 'committed', 'edited')]), 'own')).toBe(true);
  expect(stash(after([change('a', 'typed', 'edited')]), 'mixed')).toBe(false);
});
