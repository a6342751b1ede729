import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { HOSTS } from '../src/hosts/hosts';
import { Ledger } from '../src/ledger/ledger';
import { LedgerRecord } from '../src/ledger/records';
import { Pipeline } from '../src/pipeline/pipeline';
import { parsePolicy } from '../src/policy/parse';
import { PolicyFile } from '../src/policy/schema';
import { locations } from '../src/protocol/locations';
import { machineSurroundings } from '../src/service/parts';
import { openMachine } from './support/machine';
import { propertyRuns } from './support/property';

// Nothing here is ever run: the inputs are only judged.
const settings = propertyRuns(150);
const limit = { timeout: 60_000 + settings.numRuns * 200 };

const machine = openMachine(afterAll);
const root = machine.repository({
  files: { 'a.js': 'let a;\n', 'package.json': '{}' },
  dirty: { 'notes.md': 'Only copy.\n' },
});

/** The verdict. Whatever is recorded on the way must be readable again. */
async function judge(action) {
  const ledger = new Ledger();
  ledger.onRecord = (record) => LedgerRecord.parse(JSON.parse(JSON.stringify(record)));
  const pipeline = new Pipeline({
    ...machineSurroundings(locations(machine.env), ledger),
    places: () => machine.places(root),
  });
  return (await pipeline.propose({ principal: { host: 'codex', session: 's' }, cwd: root, tool: 'tool', ...action }))
    .decision;
}

const soup = (pieces, joint = '') =>
  fc
    .array(
      fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...pieces) }, fc.string({ unit: 'binary', maxLength: 3 })),
      { maxLength: 20 },
    )
    .map((parts) => parts.join(joint));

const SHELL = [
  ...`; && || | & ( ) { } $( \` ' " $' \\ < > >> << <<< <( 2>&1 # = * ~ .. / -- - $ \${ :- $(( )) [[ ]] ! @ , EOF`.split(
    ' ',
  ),
  ...'if then fi for in do done case esac function eval cd echo cat sed find xargs env bash -c -e -i -rf git reset stash npm install curl python3 node psql a.js x constructor __proto__'.split(
    ' ',
  ),
  '\n',
  '',
];

test.each(['bash', 'powershell'])(
  'no %s text crashes the pipeline, or hides a delete that comes before it',
  limit,
  async (dialect) => {
    const holds = async (text) => {
      await judge({ operation: { type: 'shell', dialect, command: text } });
      const { verdict } = await judge({ operation: { type: 'shell', dialect, command: `rm notes.md\n${text}` } });
      expect(verdict).not.toBe('allow');
    };
    await fc.assert(fc.asyncProperty(fc.oneof(soup(SHELL, ' '), soup(SHELL)), holds), settings);
  },
);

test('no patch crashes the pipeline, or hides a delete in it', limit, async () => {
  const lines = [
    '*** Begin Patch',
    '*** End Patch',
    '*** Update File: a.js',
    '*** Add File: b',
    '*** Move to: ../c',
    '*** End of File',
    '@@',
    '@@ let',
    '+x',
    '-let a;',
    ' let a;',
    '',
  ];
  const holds = async (before, after) => {
    const patch = `${before}\n*** Delete File: notes.md\n${after}`;
    expect((await judge({ operation: { type: 'edit', edits: [{ type: 'patch', patch }] } })).verdict).not.toBe('allow');
  };
  await fc.assert(fc.asyncProperty(soup(lines, '\n'), soup(lines, '\n'), holds), settings);
});

test.each(Object.keys(HOSTS))('any payload for %s is read or refused, and then judged', limit, async (host) => {
  const anyOr = (...likely) =>
    fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...likely) }, fc.jsonValue({ maxDepth: 2 }));
  const keys = fc.constantFrom(
    'command',
    'file_path',
    'path',
    'filePath',
    'content',
    'old_string',
    'new_string',
    'url',
    'input',
  );
  const payload = fc.record({
    hook_event_name: anyOr('PreToolUse', 'BeforeTool', 'preToolUse'),
    session_id: anyOr('s'),
    cwd: anyOr(root),
    tool_use_id: anyOr('1'),
    tool_name: anyOr(
      'Bash',
      'Edit',
      'Write',
      'Read',
      'WebFetch',
      'apply_patch',
      'run_shell_command',
      'mcp__a__b',
      'toString',
    ),
    tool_input: fc.oneof(
      fc.dictionary(keys, anyOr('', 'a.js', '\0', '../..', 'http://[')),
      fc.jsonValue({ maxDepth: 2 }),
    ),
  });
  const holds = async (value, cut) => {
    const delivery = HOSTS[host].read(JSON.stringify(value));
    if (delivery.event?.type === 'proposal') await judge(delivery.event.action);
    expect(HOSTS[host].read(JSON.stringify(value).slice(0, -cut)).denial).toMatch(/"deny"|"cancel":true/);
  };
  await fc.assert(fc.asyncProperty(payload, fc.integer({ min: 1, max: 50 }), holds), settings);
});

test('any policy text gives a valid policy, which is empty but for its rules if there are problems', limit, () => {
  const pieces = [
    '{',
    '}',
    '[',
    ']',
    ',',
    ':',
    '"version":1',
    '"profile":"observe"',
    '"rules":',
    '{"effect":"*","verdict":"deny"}',
    '//',
    '/*',
    '\n',
    'null',
  ];
  const holds = (text) => {
    const { file, problems } = parsePolicy(text);
    PolicyFile.parse(file);
    expect(problems.length === 0 || file.profile === undefined).toBe(true);
  };
  fc.assert(
    fc.property(
      fc.oneof(
        soup(pieces),
        soup(pieces, ',').map((keys) => `{"version":1,${keys}}`),
      ),
      holds,
    ),
    settings,
  );
});
