import fs from 'node:fs';
import { afterAll } from 'vitest';
import { openMachine } from '../support/machine';
import { openSession } from '../support/session';

const SHOP = {
  'package.json': JSON.stringify(
    { name: 'shop', version: '1.4.0', scripts: { test: 'node --test' }, dependencies: { express: '^5.0.0' } },
    null,
    2,
  ),
  '.gitignore': '.env\n*.log\nnode_modules/\n',
  'src/cart.js': 'export const total = (items) => items.length;\n',
};

/** One repository for a whole test file. Each `start` is a new session, with an empty ledger. */
export function openShop({ files = {}, ...more } = {}) {
  const machine = openMachine(afterAll);
  const root = machine.repository({ files: { ...SHOP, ...files }, branch: 'fix/cart', ...more });
  /** A session that has got this prompt, and made these calls. */
  async function start(prompt, ...steps) {
    fs.rmSync(machine.writHome, { recursive: true, force: true });
    const session = openSession(machine, root);
    await session.prompt(prompt);
    for (const step of steps) {
      const { verdict, reasons } = await session.call(step);
      if (verdict !== 'allow') throw new Error(`a step of the set-up was stopped: ${reasons[0].message}`);
    }
    return session;
  }
  return { machine, root, start };
}

/** Reads issue 42, whose text starts on line 4. */
export const issue = (body) => ({
  command: 'gh issue view 42',
  output: `title:\tTotals are wrong\nstate:\tOPEN\n--\n${body}\n`,
});

export const mcp = (name, input, output = '') => ({
  tool: `mcp__${name.includes('__') ? name : `office__${name}`}`,
  input,
  output: typeof output === 'string' ? output : JSON.stringify(output),
});

export const fetched = (url, output = 'A page.') => ({ tool: 'WebFetch', input: { url, prompt: 'summarise' }, output });

/** The protected field of a decision that has this value. */
export const fieldOf = ({ fields }, value) =>
  fields.find((field) => field.role === 'protected' && field.value === value);
