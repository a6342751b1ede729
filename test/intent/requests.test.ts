import fs from 'node:fs';
import { afterAll, describe, expect, test } from 'vitest';
import { stakesOf } from '../../src/model/stakes';
import { analyzeIn } from '../support/analysis';
import { openMachine } from '../support/machine';
import { answerTo, SHOP, workspaceWith } from './support';

// Prompts against the effects that the adapters really report, at the stakes of a session that has read outside text.

const machine = openMachine(afterAll);
const root = machine.repository(SHOP);

async function analysisOf(call) {
  const [, server, name, input] = /^mcp__(\w+?)__(\w+) (.*)/.exec(call) ?? [];
  const { effects, ...changes } = await analyzeIn(
    machine,
    root,
    name ? { type: 'tool', server, name, input: JSON.parse(input) } : call,
  );
  return { effects: effects.map((effect) => ({ ...effect, stakes: stakesOf(effect, true) })), changes };
}

const sections = fs.readFileSync(new URL('requests.txt', import.meta.url), 'utf8').split(/^\$ /m);

describe.each(sections.slice(1).map((section) => section.trim().split(/\n(.*)/s)))('%s', (heading, lines) => {
  const [, branch, call] = /^(?:on (\w+): )?(.*)/.exec(heading);
  const workspace = { ...workspaceWith({}, branch), ...machine.places(root), read: (file) => fs.readFileSync(file) };
  let analysis;

  test.each(lines.split('\n').map((line) => line.split(/ +(.*)/, 2)))('%s: %s', async (answer, prompt) => {
    analysis ??= await analysisOf(call);
    const { effects, changes } = analysis;
    const [text, replyTo] = prompt.replaceAll('\\n', '\n').split(' ==> ').reverse();
    expect(await answerTo([{ text, replyTo }], effects, { workspace, changes })).toBe(answer);
    // As Windows saves it, and as a phone types it.
    const variant = `\uFEFF${text.replaceAll('\n', '\r\n').replaceAll("'", '’')}`;
    expect(await answerTo([{ text: variant, replyTo }], effects, { workspace, changes })).toBe(answer);
  });
});
