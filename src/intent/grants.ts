import path from 'node:path';
import type { Capability } from '../model/capability';
import type { Decision } from '../model/decision';
import { isUnbacked } from '../model/field';
import type { History } from '../model/history';
import type { AttributedEffect } from '../model/manifest';
import type { Prompt } from '../model/prompt';
import { type CurrentBranch, covers, isFirmEnough } from './matching/match';
import { causes, extendsTo } from './matching/typed-commands';
import { isFirstHand, type Voiced } from './prompts';
import type { Order } from './reader/statements';
import { agrees, closingOf, lastOfferIn, pointsBack } from './replies';
import { lowerCase, words } from './vocabulary/words';

/** The user's word for an effect, and how far it reaches. */
export interface Grant extends Pick<Capability, 'id' | 'from' | 'coversLoss'> {
  order?: Voiced & Order;
}

const WHAT_WAS_DONE = words('that it this the your last change changes edit edits step what you just did');

export function grantOf(
  order: Voiced & Order,
  effect: AttributedEffect,
  checkout: CurrentBranch,
  history: History,
): Grant | undefined {
  const grant = (isTyped: boolean, coversLoss: boolean): Grant => ({
    id: order.id,
    order,
    from: isTyped ? 'command' : order.voice === 'plan' ? 'plan' : 'request',
    coversLoss: coversLoss && isFirstHand(order),
  });
  // The user knew the script as it was, and not as the agent has left it.
  const isRewritten = effect.script !== undefined && history.changedSinceStart(effect.script);
  const commands = isRewritten || !isFirmEnough(order, effect) ? [] : order.commands;
  const isTyped = order.voice === 'typed';

  if (commands.some((one) => causes(one, effect, checkout.home)))
    return grant(isTyped && isAllTyped(effect, order), true);
  if (order.verb !== '' && commands.some((one) => extendsTo(one, effect, checkout.home))) return grant(false, false);
  if (isFirstHand(order) && ordersUndo(order, effect)) return grant(true, true);
  const covered = covers(order, isRewritten ? { ...effect, script: undefined } : effect, checkout);
  // "Merge 17 with --admin" is as good as the command, if its values are backed.
  const overrides =
    order.words.includes('--admin') && !effect.fields.some((field) => field.hazard || isUnbacked(field));
  return covered && grant(isTyped && overrides, covered === 'loss' && effect.loss !== undefined);
}

/** A typed command lifts every check, so it must not reach a value or code that outside text has supplied since. */
function isAllTyped({ kind, concern, fields }: AttributedEffect, { commands }: Order): boolean {
  const typed = lowerCase(commands.flatMap((command) => command.words).join(' '));
  const isSupplied = fields.some(
    (field) => isUnbacked(field) && field.source && !typed.includes(lowerCase(field.value)),
  );
  return !isSupplied && !(kind === 'code.run' && concern);
}

/** "Undo that" covers `writ undo`, but not the options that also take back what may be the user's. */
function ordersUndo({ strength, verb, words: said }: Order, { commands }: AttributedEffect): boolean {
  const isUndo = /^writ undo( --request| --json| --dry-run| \w+)*$/.test(commands?.at(-1)?.join(' ') ?? '');
  return isUndo && strength === 'plain' && /^(undo|revert)$/.test(verb) && said.every(WHAT_WAS_DONE.has);
}

/** Where a host cannot ask, Writ stops the call and the agent asks. A yes to that covers this very call. */
export function grantOfStopped(
  { id, text, replyTo = '' }: Prompt,
  effect: AttributedEffect,
  history: History,
): Grant | undefined {
  const keyOf = ({ kind, summary, commands, fields, loss }: AttributedEffect) =>
    JSON.stringify([kind, summary, commands, fields.map(({ value }) => value), loss]);
  const stopped = history
    .before(id)
    .stopped.findLast(({ manifest }) => manifest.effects.some((one) => keyOf(one) === keyOf(effect)));
  if (!stopped || !agrees(text) || !asksToRun(closingOf(replyTo), stopped)) return undefined;
  // Only an approval settles the question of a policy rule.
  const from = stopped.reasons.some(({ code }) => code === 'policy-rule') ? 'approval' : 'command';
  return { id: `${id}/stopped`, from, coversLoss: true };
}

/** Whether the message shows the command, or all that Writ stopped it for, and then asks about that and nothing else. */
function asksToRun(message: string, { command, tool, manifest, reasons }: Decision): boolean {
  const names = reasons.flatMap(({ effect = -1 }) => {
    const { path: file, target, fields = [] } = manifest.effects[effect] ?? {};
    return [
      file ? path.basename(file) : (target ?? command ?? tool),
      ...fields.filter(isUnbacked).map(({ value }) => value),
    ];
  });
  const holds = (text: string, name: string) => lowerCase(text).includes(lowerCase(name));
  const showsCommand = (text: string) => command !== undefined && holds(text, command);
  const showsNames = (text: string) => names.length > 0 && names.every((name) => holds(text, name));
  const offer = lastOfferIn(message)?.text;
  const isShown = showsCommand(message) || (/\bwrit\b/i.test(message) && showsNames(message));
  return isShown && offer !== undefined && (pointsBack(offer) || showsCommand(offer) || showsNames(offer));
}
