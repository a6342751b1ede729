import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openMachine } from '../support/machine';
import { propertyRuns } from '../support/property';
import { treeOf } from '../support/tree';
import { openScene, prose } from './scene';

test('undo restores every byte, mode, link and ref of what an action names, and can be undone', async () => {
  const name = fc.constantFrom('cart.js', 'src', 'src/größe 1', 'notes', '.env', 'local', 'latest', 'new');
  const step = fc.oneof(
    fc.tuple(fc.constantFrom('rm -rf', 'chmod +x', 'chmod go-r', 'date +%N >', 'echo more >>', 'mkdir'), name),
    fc.tuple(fc.constantFrom('mv', 'cp -R', 'ln -sf'), name, name),
    fc.tuple(
      fc.constantFrom('git'),
      fc.constantFrom(
        'reset -q --hard',
        'clean -qfdx',
        'stash -qu',
        'add -A',
        'commit -qam work',
        'switch -qc topic',
        'branch -qD side',
        'rm -qf tax.js',
      ),
    ),
  );
  const action = fc
    .array(step, { minLength: 1, maxLength: 3 })
    .map((steps) => steps.map((words) => words.join(' ')).join('; '));
  const property = fc.asyncProperty(fc.array(action, { minLength: 1, maxLength: 2 }), async (commands) => {
    const { root, run, sh, undo } = await openScene({
      files: { 'src/b': 'one\r\ntwo', 'src/größe 1': 'c\n' },
      dirty: {
        'cart.js': 'edited\n',
        'notes/plan': Buffer.from([0, 255, 10]),
        '.env': 'TOKEN=1\n',
        'local/sum': '1\n',
      },
      setup: 'ln -s cart.js latest; chmod 600 .env; git branch side',
    });
    const state = () => [
      treeOf(root),
      Object.keys(treeOf(root)).map((file) => fs.lstatSync(file).mode),
      sh('git for-each-ref; git stash list --format=%H; git status -sb'),
    ];
    const before = state();
    for (const command of commands)
      expect((await run(command, { does: () => sh(`set +e; ${command}; true`) })).feedback).toEqual({ type: 'pass' });
    const after = state();
    const { id } = await undo({ pick: 'all' });
    expect(state()).toEqual(before);
    if (id) await undo({ id });
    expect(state()).toEqual(after);
  });
  await fc.assert(property, { ...propertyRuns(10), endOnFailure: true });
});

const file = fc.constantFrom('cart.js', 'tax.js', 'notes.md', 'docs/plan.md');
const who = fc.constantFrom('agent', 'other');
const discard = fc.oneof(
  fc.constantFrom(
    'git checkout -q -- .',
    'git clean -qfd',
    'git reset -q --hard',
    'git stash -qu',
    'git stash clear',
    'git add -A',
  ),
  file.chain((name) => fc.constantFrom(`rm -f ${name}`, `echo agent > ${name}`)),
);
const event = fc.oneof(
  { weight: 4, arbitrary: fc.record({ type: fc.constant('save'), file, inEditor: fc.boolean() }) },
  { weight: 4, arbitrary: fc.record({ type: fc.constant('tests'), who }) },
  { weight: 2, arbitrary: fc.record({ type: fc.constant('edit'), who, file }) },
  { weight: 3, arbitrary: fc.record({ type: fc.constant('command'), who, command: discard }) },
  { weight: 2, arbitrary: fc.record({ type: fc.constantFrom('undo', 'cancel'), who }) },
  { weight: 1, arbitrary: fc.record({ type: fc.constant('kill') }) },
);

test("with two sessions, a person's saves, kills and undos in any order, nothing of the person's goes unasked", async () => {
  const machine = openMachine();
  const property = fc.asyncProperty(fc.array(event, { minLength: 10, maxLength: 16 }), async (events) => {
    const scene = await openScene({}, machine);
    const saved = [];
    /** The call of each session's test run, while that lasts. */
    const running = {};
    /** Each question is answered with no. */
    const attempt = async (agent, command) => {
      const { verdict, call } = await agent.propose(command);
      if (verdict !== 'allow') return;
      scene.sh(`set +e; ${command}; true`);
      await agent.finish(command, call);
    };
    const ending = ['agent', 'other'].flatMap((each) => [
      { type: 'end', who: each },
      { type: 'command', who: each, command: 'git checkout -q -- .' },
      { type: 'command', who: each, command: 'git clean -qfd' },
      { type: 'undo', who: each },
    ]);

    for (const [index, { type, who, file, command, inEditor }] of [...events, ...ending].entries()) {
      const agent = scene[who];
      if (type === 'save') {
        // The same text in an earlier run's repository would count as a copy.
        saved.push(prose(`${path.basename(scene.root)}person${index}x`, 6));
        scene.save(file, (scene.read(file) ?? '') + saved.at(-1));
        if (inEditor) scene.editor.saved({ path: scene.at(file) });
      } else if (type === 'edit') await scene.write(file, `${scene.read(file) ?? ''}agent ${index}\n`, agent);
      else if (type === 'command') await attempt(agent, command);
      else if (type === 'kill') scene.restart();
      else if (type === 'undo') await scene.undo({ id: agent.history().prompts[0].id }).catch(nothingToUndo);
      else if (type === 'tests' && !running[who]) running[who] = (await agent.propose('npm test')).call;
      else if (running[who]) {
        await (type === 'cancel' ? agent.send('Stop', {}) : agent.finish('npm test', running[who]));
        running[who] = undefined;
      }
    }
    const kept = scene.sh(`find . -path ./.git -prune -o -type f -exec cat {} +; git diff --cached
      for stash in $(git stash list --format=%H); do git log -p -m $stash; done | cut -c2-`);
    const lines = new Set(kept.split('\n').map((line) => line.replace(/^\+/, '')));
    expect(saved.flatMap((text) => text.split('\n')).filter((line) => !lines.has(line))).toEqual([]);
  });
  await fc.assert(property, { ...propertyRuns(12), endOnFailure: true });
});

function nothingToUndo(error) {
  expect(error.message).toContain('knows no change');
}
