import type { Need } from '../../model/effect';
import type { EffectKind } from '../../model/effect-kind';
import type { Data } from '../data';
import { Invocation, printing } from './invocation';
import type { OptionSyntax } from './options';
import type { Program, ProgramResult, ProgramTable } from './program';

export type Handler = (use: Invocation) => ProgramResult | Promise<ProgramResult>;

/**
 * Subcommands, with spellings separated by spaces. `(none)` is the program by itself, and `*` is any other word,
 * which a handler finds among its operands. Without `*`, an unlisted subcommand asks.
 */
export interface Table {
  readonly [spellings: string]: ProgramRule;
}

/** What a command does: one effect of a kind, whatever a handler reports, or what its subcommand does. */
export type ProgramRule = EffectKind | Handler | Table;

const COMMON_SWITCH = /^--(silent|quiet|verbose|debug|recursive|parallel|stream|if-present|offline|user|bun|no-.*)$/;

/** Programs by their names, separated by spaces. */
export function programs(rules: Table): ProgramTable {
  return Object.fromEntries(
    Object.entries(rules).flatMap(([names, rule]) => {
      const program: Program = (call) => (isOnly(call.args, '--version') ? {} : apply(rule, new Invocation(call)));
      return names.split(' ').map((name) => [name, program]);
    }),
  );
}

export function apply(rule: ProgramRule, use: Invocation): ProgramResult | Promise<ProgramResult> {
  // Only by itself: after an option it may be a value, and after an operand it may go to another program.
  if (isOnly(use.args, use.subcommand.length > 0 ? '--help -help -h' : '--help -help')) return {};
  if (typeof rule === 'function') return rule(use);
  if (typeof rule === 'string') return rule === 'code.run' ? use.runsCode() : use.report(rule);

  const next = use.descend();
  if (!next) return apply(lookUp(rule, '(none)') ?? harmless, use);
  if (!next.word.known) return use.unknown('whose subcommand Writ cannot work out');
  const listed = lookUp(rule, next.word.text);
  if (listed && mayBeValue(use, next.word, next.rest, rule)) return use.unknown('whose options Writ does not know');
  if (listed) return apply(listed, next.rest);
  if (next.word.text === 'help' || (next.word.text === 'version' && next.rest.operands.length === 0)) return {};
  const otherwise = lookUp(rule, '*');
  if (otherwise) return apply(otherwise, typeof otherwise === 'string' ? next.rest : use);
  return isOnly(next.rest.args, '--help -h') ? {} : use.unknown();
}

/** In `kubectl --cache-dir get delete …`, the word after an unlisted option may be its value and not the subcommand. */
function mayBeValue(use: Invocation, word: Data, rest: Invocation, table: Table): boolean {
  const before = use.args[use.args.indexOf(word) - 1]?.text ?? '';
  const other = lookUp(table, rest.operands[0]?.text ?? '');
  return (
    /^--[^=]+$/.test(before) && !COMMON_SWITCH.test(before) && other !== undefined && other !== lookUp(table, word.text)
  );
}

/** For `*`: takes the word as the subcommand, so that it is the effect's verb. */
export function anySubcommand(rule: ProgramRule): Handler {
  return (use) => apply(rule, use.descend()?.rest ?? use);
}

export function lookUp<Value>(table: Readonly<Record<string, Value>>, word: string): Value | undefined {
  return Object.entries(table).find(([spellings]) => spellings.split(' ').includes(word))?.[1];
}

function isOnly(args: Invocation['args'], spellings: string): boolean {
  return args.length === 1 && spellings.split(' ').includes(args[0]?.text ?? '');
}

/** Says which options take a value from here on. */
export function withOptions(syntax: string | OptionSyntax, rule: ProgramRule): Handler {
  return (use) => apply(rule, use.reading(typeof syntax === 'string' ? { valued: syntax } : syntax));
}

/** Chooses by whether one of these switches is on. */
export function given(switches: string, then: ProgramRule, otherwise: ProgramRule): Handler {
  return (use) => apply(use.enabled(switches) ? then : otherwise, use);
}

/** Says what the command needs that a sandbox would withhold. */
export function needing(need: Need, rule: ProgramRule = 'code.run'): Handler {
  return (use) => {
    use.prediction.needs(need);
    return apply(rule, use);
  };
}

export function unlessDryRun(rule: ProgramRule): Handler {
  return given('--dry-run --dryrun', harmless, rule);
}

/** It only prints, or keeps the program's own caches. */
export const harmless: Handler = () => ({});

export const printsSecret: Handler = (use) =>
  printing({ kind: 'command', name: `the output of ${[use.call.name, ...use.subcommand].join(' ')}`, secret: true });

/** An effect that destroys data kept outside the repository. `what` fits after "would lose". */
export function destroys(kind: EffectKind, what: string): Handler {
  return (use) => use.report(kind, { loss: { of: 'data', what } });
}
