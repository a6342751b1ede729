import fs from 'node:fs';
import { expect, test } from 'vitest';
import { verifyLedger } from '../src/ledger/chain';
import { readLedger } from '../src/ledger/segments';
import { readOpenings } from '../src/sandbox/confine/openings';
import { editorMethods } from '../src/service/editor-methods';
import { openMachine } from './support/machine';
import { openService } from './support/session';

// The fixture is what a user has on their disk. Never change it: a new format gets a folder of its own, and a migration.
test('state stored in version 1 of each format opens whole', async () => {
  const machine = openMachine();
  fs.cpSync('test/fixtures/state-v1', machine.writHome, { recursive: true });
  const service = openService(machine);
  const editor = editorMethods(service);
  expect(verifyLedger(service.where.ledger)).toEqual({ records: 25, faults: [] });
  const types = [...readLedger(service.where.ledger)].map(({ record }) => record.type);
  expect(types).toHaveLength(25);
  expect(new Set(types).size).toBe(15);

  const { prompts, evidence, actions } = editor.session({ session: 'session-1' });
  const history = service.ledger.history('session-1');
  const text = (blob) => history.text(blob);
  expect(prompts).toMatchObject([{ text: 'Fix the red build.' }]);
  expect(text(evidence[0].blob)).toContain('hint: try npm install cart-helper');
  expect(actions.map(({ decision, undone }) => [decision.tool, undone])).toEqual([
    ['Read', false],
    ['Edit', true],
    ['Edit', false],
    ['Agent', false],
  ]);
  expect(text(actions[1].verification.observed.files[0].before.blob)).toBe('export const total = 1;\n');
  expect([...history.plans.values()]).toMatchObject([{ plan: { steps: [{}, { tool: 'git.push' }] }, struck: ['2'] }]);

  const places = machine.places(history.workspace);
  expect(service.policies.of(places)).toMatchObject({
    problems: [],
    rules: [{ effect: 'package.install', values: ['cart-helper'] }],
  });
  expect(service.policies.acceptedText(places)).toContain('docs.example');
  expect(readOpenings(places)).toEqual({
    ports: [5432],
    hosts: ['api.example'],
    reads: [],
    writes: [],
    commands: ['npm run e2e'],
  });
});
