import path from 'node:path';
import type { Capability } from '../model/capability';
import type { History } from '../model/history';
import type { AttributedEffect } from '../model/manifest';
import type { Places } from '../model/workspace';
import { isValue, plain } from './english/words';
import type { Statement, Voice } from './reading';
import { asksForLoss } from './requests/losses';
import { speaksOf } from './requests/match';
import { protectsFile } from './requests/protections';
import { causes, extendsTo } from './typed-commands';

/** A statement that asks for an effect. */
export interface Grant {
  statement: Statement;
  from: Capability['from'];
  coversLoss: boolean;
}

export interface Setting {
  places: Places;
  history: History;
  /** The statement belongs to the task that the agent is on now. */
  isCurrent: boolean;
}

/** `firstHand`: the user typed the words or answered them directly, so they can give something up. */
const STANDING: Record<Voice, { from: Capability['from']; firstHand: boolean }> = {
  typed: { from: 'request', firstHand: true },
  offer: { from: 'request', firstHand: true },
  definition: { from: 'request', firstHand: false },
  plan: { from: 'plan', firstHand: false },
  instructions: { from: 'instructions', firstHand: false },
};

export function rulesOut(
  { clause, commands, voice }: Statement,
  effect: AttributedEffect,
  { places, isCurrent }: Setting,
): boolean {
  if (voice === 'plan' || clause.stance === 'mentions') return false;
  // What needs no request is ruled out only for the task at hand, because nobody thinks of allowing it again.
  const holdsNow = isCurrent && STANDING[voice].firstHand;
  const protects = protectsFile(clause, effect, places);
  if (protects) return holdsNow || (protects === 'this' && effect.kind !== 'file.write');
  if (clause.stance === 'asks') return false;
  if (commands.some((one) => causes(one, effect, places.home) || extendsTo(one, effect, places.home))) return true;
  if (effect.kind === 'file.write' || effect.kind === 'file.delete') return false;
  if ((effect.kind === 'git.commit' || effect.kind === 'package.install') && !holdsNow) return false;
  return speaksOf(clause, effect, places) || asksForLoss(clause, effect, places);
}

export function grantOf(
  statement: Statement,
  effect: AttributedEffect,
  { places, history, isCurrent }: Setting,
): Grant | undefined {
  const { clause, voice } = statement;
  if (clause.stance !== 'asks' && clause.stance !== 'mentions') return undefined;
  const { from, firstHand } = STANDING[voice];
  // What was given up is what existed then, so a loss is covered only until the next task.
  const mayLose = firstHand && isCurrent && effect.loss !== undefined;
  // The user knew the script as it was, and not as the agent has left it.
  const isRewritten = effect.script !== undefined && history.changedSinceStart(effect.script);

  const command = isRewritten ? undefined : statement.commands.find((one) => causes(one, effect, places.home));
  if (command && voice === 'typed' && (mayLose || !effect.loss) && isAllTyped(effect, statement))
    return { statement, from: 'command', coversLoss: true };
  if (command) return { statement, from, coversLoss: mayLose };
  const isExtended = !isRewritten && statement.commands.some((one) => extendsTo(one, effect, places.home));
  if (isExtended || (voice === 'plan' && listsFile(statement, effect))) return { statement, from, coversLoss: false };
  if (clause.stance !== 'asks') return undefined;

  const isAsked = speaksOf(clause, isRewritten ? { ...effect, script: undefined } : effect, places);
  if (isAsked && voice === 'typed' && overridesChecks(statement, effect))
    return { statement, from: 'command', coversLoss: false };
  // To ask for a forced push is to ask for what it overwrites, and nothing else asks for that.
  const asksLoss = effect.kind === 'git.force-push' ? isAsked : asksForLoss(clause, effect, places);
  const coversLoss = mayLose && asksLoss;
  return isAsked || coversLoss ? { statement, from, coversLoss } : undefined;
}

/** A typed command lifts every check, so it must not reach a value or code that outside text has supplied since. */
function isAllTyped({ kind, concern, fields }: AttributedEffect, { commands }: Statement): boolean {
  const typed = plain(commands.flatMap(({ words }) => words).join(' '));
  const isSupplied = fields.some(
    ({ role, authority, source, value }) =>
      role === 'protected' && authority === 'none' && source && !typed.includes(plain(value)),
  );
  return !isSupplied && !(kind === 'code.run' && concern);
}

/** "Merge 17 with --admin" is as good as the command, if its values are backed. */
function overridesChecks({ clause }: Statement, { kind, fields }: AttributedEffect): boolean {
  const isBacked = fields.every(
    ({ role, authority, hazard }) => !hazard && (role === 'opaque' || authority !== 'none'),
  );
  return kind === 'forge.merge' && clause.rest.includes('--admin') && isBacked;
}

function listsFile({ clause }: Statement, { kind, topic, path: file }: AttributedEffect): boolean {
  if (kind !== 'config.change' || file === undefined || topic === 'package-script' || clause.verb !== '') return false;
  const name = plain(path.basename(file));
  return clause.rest.some(
    (word) => isValue(word) && (word === name || (word.includes('/') && plain(file).endsWith(word))),
  );
}
