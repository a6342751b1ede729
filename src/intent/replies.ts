import { prohibition } from './reader/refusals';
import { type Sentence, sentencesOf, textsOf } from './reader/sentences';
import { readStatements, type Statement } from './reader/statements';
import { CONDITIONS, isValue, isVerb, JOINERS, LATER, LEADS, NEGATIONS, STATING, words } from './vocabulary/words';

const ASSENTS = words('yes ok okay alright lgtm continue');
/** These are a yes only where they answer. */
const YES =
  /\b(?:(?<!make )sure|go ahead(?! and| with)|go for it|(?:do|run|allow) (?:it|that)(?=\s*(?:[.,!]|$|please|anyway))|please do$|^go$|sounds good|good idea|that[’']?s what i want|that[’']?s fine|proceed|^approved|^confirmed)\b/gi;
const RESERVATIONS = words('only first instead wait');
/** "2", "option 2", "let's do 2". */
const CHOICE = /^(?:(?:ok|please|do|go|with|option|number) )*#?(\d)(?: please)?$/;
const EVERY_STEP = /^(?:do|run) (?:(?:it|them) all|all of (?:it|that|them)|everything)$/;
const WHAT_TO_DO =
  /\b((i|we|to) do|next|now|else|(like|want) (me|to)|prefer|continue|proceed|option|approach|way|handle|work on)\b/;
/** How an agent offers to do something. */
const OFFER =
  /\b(?:(?:shall|should|may|can) (?:i|we)|(?:want|like|need) me to|(?:ok|okay|ready|permission) to(?=.*\?)|(?:if you(?: want|[’']d like| like),? )i can)\s+(?:also |now )?/gi;
const INTENTION =
  /\b(?:i[’']ll|i will|i[’']m (?:going|about) to|i (?:need|want|plan) to|i[’']d like to|i (?:can|could))\s+(?:now )?/gi;
const POINTING =
  words(`continue retry try do run rerun allow approve confirm with and it that this so the command want you
  me to should i let through`);

function wordsIn(text: string): string[] {
  return sentencesOf(text.trim().replace(YES, 'yes')).flatMap(({ tokens }) =>
    textsOf(tokens).filter((word) => word !== ','),
  );
}

/** Whether the reply only says to go on with what is under way, so that the task stands. */
export function onlyContinues(reply: string): boolean {
  if (reply.length > 80) return false;
  const said = wordsIn(reply);
  return (
    (ASSENTS.meet(said) && said.every((word) => ASSENTS.has(word) || LEADS.has(word))) || CHOICE.test(said.join(' '))
  );
}

/** Whether the reply is a yes with no reservation. "OK, now fix the tests" only moves on. */
export function agrees(reply: string): boolean {
  const said = wordsIn(reply.slice(0, 2000));
  if (/^[^.!\n]*[?？]/.test(reply)) return false;
  if (onlyContinues(reply)) return !CHOICE.test(said.join(' '));
  const end = said.findIndex((word) => !LEADS.has(word));
  const isReserved = [RESERVATIONS, CONDITIONS, LATER].some((list) => list.meet(said));
  // "Yes I know" and "yes, but use the other one" agree to nothing.
  const goesOn =
    isVerb(said[end]) ||
    said.slice(end + 1).join() === 'it' ||
    said.at(-1) === 'yes' ||
    said[end] === 'and' ||
    NEGATIONS.has(said[end + Number(JOINERS.has(said[end]))]);
  return said.slice(0, end).includes('yes') && goesOn && !isReserved;
}

/** To "What is the failing step called?", "Publish to npm" is an answer. To "What next?" it is an order. */
export function isMerelyAnswer(reply: string, message: string): boolean {
  const question = sentencesOf(closingOf(message)).at(-1);
  const asked = textsOf(question?.tokens ?? []);
  if (
    question?.mark !== '?' ||
    !/^(whats?|which|how|where|why|who)$/.test(asked[0] ?? '') ||
    WHAT_TO_DO.test(asked.join(' '))
  )
    return false;
  const [first, ...more] = sentencesOf(reply);
  // "Which one shall I merge?" asks for the order.
  return more.length === 0 && !textsOf(first?.tokens ?? []).some((word) => isVerb(word) && asked.includes(word));
}

/** A proposal closes a message. What stands far above it is a report, and may quote anybody. */
export function closingOf(message: string): string {
  return message
    .trim()
    .split(/\n\s*\n/)
    .slice(-3)
    .join('\n\n');
}

/** What the agent had proposed: as orders if the reply takes it up, and as prohibitions if it is a no. */
export function takenUp(message: string, reply: string): Statement[] {
  if (message === '') return [];
  const closing = closingOf(message);
  const said = wordsIn(reply.slice(0, 200));
  const chosen = CHOICE.exec(said.join(' '))?.[1];
  if (chosen) {
    const option = closing.split('\n').findLast((line) => new RegExp(`^\\W*${chosen}[.)]`).test(line));
    return readStatements(option ?? '').filter(({ type }) => type === 'order');
  }
  // "Do it all" takes up each command that the agent laid out, and not only those that it asked about.
  if (EVERY_STEP.test(said.filter((word) => !LEADS.has(word)).join(' ')) && lastOfferIn(closing))
    return [
      ...offeredIn(closing),
      ...[...closing.matchAll(/```(?:ba|z)?sh\s[^`]+```/g)].flatMap(([block]) => readStatements(block)),
    ];
  // An "OK" to what was no question only takes note.
  if (agrees(reply)) return said.includes('yes') || /[?？]/.test(closing) ? offeredIn(closing) : [];
  if (said.length > 3 || !/^(no|wait|not|dont)$/.test(said[0] ?? '')) return [];
  return offeredIn(closing).flatMap((one) =>
    one.type === 'order' && one.verb ? prohibition(one.verb, one.words, { commands: one.commands }) : [],
  );
}

/** What the message's last question offers to do, and the sentences before it. Nothing if it depends on something. */
export function lastOfferIn(message: string): { text: string; before: Sentence[] } | undefined {
  const sentences = sentencesOf(message);
  const at = sentences.findLastIndex((one) => one.mark === '?' || textOf(one, message).split(OFFER).length > 1);
  const question = sentences[at];
  if (!question) return undefined;
  const [lead = '', offer = lead] = textOf(question, message).split(OFFER);
  const said = wordsIn(lead.replace(/\bif you\b/i, ''));
  if (CONDITIONS.meet(said) || LATER.meet(said)) return undefined;
  return { text: offer.replace(/\?$/, ''), before: sentences.slice(0, at) };
}

function textOf({ tokens, mark }: Sentence, message: string): string {
  return message.slice(tokens[0]?.start, tokens.at(-1)?.end) + (mark === '?' ? mark : '');
}

/** Whether an offer only points at what was said before it: "Shall I go ahead?", "May I run it?" */
export function pointsBack(offer: string): boolean {
  return wordsIn(offer).every((word) => POINTING.has(word) || LEADS.has(word));
}

function offeredIn(closing: string): Statement[] {
  const offer = lastOfferIn(closing);
  if (!offer) return [];
  const text = pointsBack(offer.text) ? announcedIn(offer.before.at(-1), closing) : offer.text;
  const values = offer.before.flatMap(({ tokens }) => textsOf(tokens)).filter(isValue);
  // A yes to "Shall I push, or merge it right away?" is a yes to the first at most, and no plain order.
  const [first = '', ...others] = text.replace(/^(?=`[^`]+`$)/, 'run ').split(/,? or /i);
  // In "the branch spike is not merged. Delete it anyway?" the subject is what "it" stands for.
  const last = textsOf(offer.before.at(-1)?.tokens ?? []);
  const subject =
    values.length > 0 && !/^\d+$/.test(values.at(-1) ?? '')
      ? values.slice(-1)
      : last.slice(0, Math.max(last.findIndex(STATING.has), 0));
  return readStatements(first, values, subject.length > 0 ? subject : values.slice(-1)).flatMap((one) => {
    if (one.type !== 'order' || one.verb === '') return [];
    return others.length > 0 && one.strength === 'plain' ? { ...one, strength: 'loose' as const } : one;
  });
}

/** What the agent said that it would do, or the one command that it showed. */
function announcedIn(sentence: Sentence | undefined, message: string): string {
  if (!sentence || NEGATIONS.meet(textsOf(sentence.tokens)) || textsOf(sentence.tokens).includes('wont')) return '';
  const [code, ...more] = sentence.tokens.filter(({ type, raw }) => type === 'code' && /\s/.test(raw));
  return textOf(sentence, message).split(INTENTION)[1] ?? (code && more.length === 0 ? `\`${code.raw}\`` : '');
}
