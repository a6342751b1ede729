import path from 'node:path';
import * as z from 'zod';
import type { WrittenCommand } from '../../model/command-line';
import { escapeRegExp } from '../../model/text';
import { claudeCodeSetup } from '../claude-code/setup';
import { textOfFile } from '../files';
import { jsonIn } from '../tools';
import type { Reception, Rewritten } from './reception';
import { argumentsOf, valuesOf, withPrompt } from './reception';

const rules = z.array(z.string()).catch([]);
const Settings = z.object({
  sandbox: z.object({ enabled: z.boolean().optional(), excludedCommands: rules }).optional(),
  permissions: z.object({ allow: rules, ask: rules, deny: rules }).optional(),
});

const Unsandboxed = z.object({ dangerouslyDisableSandbox: z.literal(true) });

/** What Claude Code runs with no rule, as long as it is given no path that leads out of the project. */
const NEEDS_NO_RULE = new Set(['cd', 'echo', 'true', 'sleep', 'pwd', 'ls', 'cat', 'head', 'tail', 'grep', 'wc']);
const LEADS_OUT = /^["']?[/~]|\.\./;
/** It looks through these when it matches a rule. */
const TRANSPARENT = /^(timeout \d+[smh]? |nice |nohup )+/;

export function claudeCodeReception({ action, commands, wrapped, root, where }: Rewritten): Reception {
  const args = argumentsOf(action);
  const settings = [
    path.join(claudeCodeSetup.folder(where), 'settings.json'),
    ...[root, action.cwd].flatMap((top) =>
      ['settings.json', 'settings.local.json'].map((name) => path.join(top, '.claude', name)),
    ),
    '/etc/claude-code/managed-settings.json',
    '/Library/Application Support/ClaudeCode/managed-settings.json',
    ...valuesOf(args, '--settings'),
  ].flatMap(
    (source) => jsonIn(source.startsWith('{') ? source : textOfFile(path.resolve(root, source)), Settings) ?? [],
  );

  const allowed = patternsIn(
    settings.flatMap(({ permissions }) => permissions?.allow ?? []),
    valuesOf(args, '--allowedTools', '--allowed-tools'),
  );
  const stopped = patternsIn(
    settings.flatMap(({ permissions }) => [...(permissions?.ask ?? []), ...(permissions?.deny ?? [])]),
    valuesOf(args, '--disallowedTools', '--disallowed-tools'),
  );
  const touches = (patterns: string[], { words }: WrittenCommand) =>
    words.some((_, from) => patterns.some((pattern) => matches(pattern, words.slice(from).join(' '))));
  const sandboxIsOn = settings.findLast(({ sandbox }) => sandbox?.enabled !== undefined)?.sandbox?.enabled;
  if (sandboxIsOn && !Unsandboxed.safeParse(action.input).success) {
    // One excluded program takes the whole line out of its sandbox, and the launcher could not start within it.
    const excluded = settings.flatMap(({ sandbox }) => sandbox?.excludedCommands ?? []);
    return commands.some((step) =>
      touches(
        excluded.map((name) => `${name.replace(/[: ]\*$/, '')} *`),
        step,
      ),
    )
      ? 'unfit'
      : 'own-sandbox';
  }
  if (wrapped.some((step) => touches(stopped, step))) return 'unfit';

  const mode = action.running?.mode;
  if (mode === 'bypassPermissions' || allowed.includes('*')) return 'runs';
  // In this mode it refuses what it would have prompted for, and no hook can answer.
  if (mode === 'dontAsk') return 'unfit';
  if (!wrapped.every((step) => touches(allowed, step))) return 'runs';
  const passes = (step: WrittenCommand) => {
    const [name = '', ...rest] = step.words;
    const text = step.words.join(' ').replace(TRANSPARENT, '');
    const staysIn = rest.every((word) => !LEADS_OUT.test(word.replace(`${root}/`, '')) || word === root);
    const free = NEEDS_NO_RULE.has(name) && staysIn;
    return step.plain && !touches(stopped, step) && (free || allowed.some((pattern) => matches(pattern, text)));
  };
  return mode !== 'plan' && commands.every(passes) ? 'passed' : withPrompt(args);
}

/** The patterns of the rules about Bash. On the command line one argument may hold several rules. */
function patternsIn(fromFiles: readonly string[], fromArguments: readonly string[]): string[] {
  const listed = fromArguments.flatMap((list) => list.match(/\w+(\([^)]*\))?/g) ?? []);
  return [...fromFiles, ...listed].flatMap((rule) =>
    rule === 'Bash' ? '*' : (/^Bash\((.*)\)$/s.exec(rule)?.[1] ?? []),
  );
}

/** `*` stands for any text. `npm test:*` and `npm test *` also match `npm test` alone. */
function matches(pattern: string, command: string): boolean {
  const stem = pattern.replace(/[: ]\*$/, '');
  const source = stem.split('*').map(escapeRegExp).join('.*');
  return new RegExp(`^${source}${stem === pattern ? '' : '( .*)?'}$`, 's').test(command);
}
