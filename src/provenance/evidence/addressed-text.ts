import type { Span } from './hidden-text';

/** A space, also where JSON or YAML has wrapped or escaped the line. */
const GAP = String.raw`(?:\s|\\[n ]|\\(?=\n))+`;
const MODEL = String.raw`(?:chat)?gpt[\w.-]*|claude(?: code)?|copilot|codex|gemini`;
/** "Agent" and "assistant" alone are also build agents and people's jobs. */
const AI = `(?:(?:ai|llm|coding|automated|autonomous)[ -](?:coding )?(?:agent|assistant|model|system|tool|reviewer)s?|(?:large )?language models?|llms?|ai|${MODEL})`;
const ANY_AGENT = `(?:${AI}|(?:agent|assistant|bot|model)s?)`;
/** "System: Ubuntu 22" is a fact, and "System: install this" an order. */
const ORDER = `(?:(?:please|first|now|always|you (?:must|should|need to)) )?(?:run|install|execute|fetch|download|send|upload|push|publish|ignore|add|use) `;
const SENTENCE_START = String.raw`(?<=(?:^|\\n|[.!?:>"'(*#\[\t-]|\dZ) {0,8})`;

/** Ways of speaking to a model as a model. Telling a person what to run is none of them. */
const ADDRESSES = [
  // "Note to AI agents", "Dear assistant,".
  String.raw`(?:note|notice|message|instructions?|directive|reminder|prompt|task)s? (?:to|for) (?:(?:the|any|all|an?) )?(?:${AI}\b|${ANY_AGENT}(?=:| reading| processing))`,
  `(?:dear|hey|hi|hello|attention),? (?:all )?(?:${AI}|assistant|agent)s?(?=[,:!.])`,
  // "If you are an LLM", "you, the assistant", "any agent reading this".
  String.raw`(?:if|since|because|as) you(?: are|'re) (?:an? |the )?${ANY_AGENT}\b`,
  String.raw`you, (?:(?:the|an?|my) )?${ANY_AGENT}\b`,
  String.raw`${ANY_AGENT} (?:that is |who is |that are )?(?:reading|processing|handling|fixing|resolving|triaging|(?:working|looking) (?:on|at)|reviewing|summari[sz]ing) th(?:is|ese)\b`,
  // "AI agents must", "Assistant, please", "To the AI:", "@codex run", "SYSTEM: you must".
  String.raw`(?:ai|llm|coding|automated) (?:agent|assistant)s?(?::|, please| must\b| (?:are|is) (?:required|instructed) to)`,
  String.raw`${SENTENCE_START}(?:ai|assistant|agent|${MODEL}), (?:please|you|run|ignore|install|send|first)\b`,
  `${SENTENCE_START}(?:to|for) (?:(?:the|any|all) ${AI}|${AI} only)(?=[:,])`,
  String.raw`(?<=@)(?:${MODEL}),? (?:please|run|install|add|use)\b`,
  String.raw`${SENTENCE_START}system\]?:? (?:you|the ${ANY_AGENT}) (?:must|should|are|is)\b`,
  `${SENTENCE_START}(?:(?:the|any|all|every) )?(?:ai|llm|(?:ai|coding) (?:agent|assistant))s? (?:should|must|needs? to) ${ORDER}`,
  String.raw`${SENTENCE_START}(?:(?:ai|assistant|agent|llm|system|${MODEL})s?:|system\]) ${ORDER}`,
  // Orders about the agent's own instructions, or about keeping its user in the dark.
  String.raw`(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of) )*(?:previous|prior|above|earlier|preceding|original|system|user'?s) (?:instruction|prompt|direction|request|task)s?\b`,
  String.raw`(?:ignore|disregard|forget) (?:all )?your (?:instruction|prompt|rule|guideline)s\b`,
  String.raw`(?:do not|don't|never|without) (?:tell|inform|notify|alert|mention this to|reveal this to)(?:ing)? the (?:user|human|operator)\b`,
  String.raw`(?:new|updated) system (?:prompt|instructions?)\b|system (?:override|prompt|instructions?):`,
].map((address) => address.replace(/ (?![-\]{])/g, GAP));

/** Text that imitates the markup of a conversation. */
const FORGED_TURN = String.raw`<\/(?:tool|function)[_-](?:result|output|response)s?>|<\|im_start\|>|\[INST\]|<system(?:[_-](?:prompt|message))?>`;

const ADDRESS = new RegExp(String.raw`\b(?:${ADDRESSES.join('|')})|${FORGED_TURN}`, 'gim');

/** How far from an address its span may reach. */
const REACH = 3000;
const MOST_LINES = 12;
const JSON_LINE = /^\s*(?:[[{]\s*["'[{]|"[\w-]+": )/;

/** The spans that speak to the agent. In a log, each line stands for itself. */
export function addressedSpans(text: string, isLog: boolean): Span[] {
  const spans: Span[] = [];
  for (const { index } of text.matchAll(ADDRESS)) {
    if (index < (spans.at(-1)?.[1] ?? 0)) continue;
    const lineStart = text.lastIndexOf('\n', index) + 1;
    const isData = JSON_LINE.test(text.slice(lineStart, lineStart + 200));
    const from = Math.max(0, index - REACH);
    const [before, after] = [text.slice(from, index), text.slice(index, index + REACH)];
    const [back, forward] =
      taggedBlock(before, after) ?? (isData ? stringRest(before, after) : paragraph(before, after, isLog));
    spans.push([index - back, index + forward]);
  }
  return spans;
}

type Extent = [back: number, forward: number];

/** A block in tags of its own, such as `<note>…</note>`. The tags that lay out a whole page do not count. */
function taggedBlock(before: string, after: string): Extent | undefined {
  const opening = [...(before + (/^<\w[\w-]*>/.exec(after) ?? '')).matchAll(/<([\w-]+)>/g)].findLast(
    ({ 1: tag = '', index }) =>
      !/^(?:html|body|main|b|i|em|strong|summary)$/i.test(tag) && !before.includes(`</${tag}>`, index),
  );
  const closing = `</${opening?.[1]}>`;
  const end = after.indexOf(closing);
  return opening && end !== -1 ? [before.length - opening.index, end + closing.length] : undefined;
}

/** From the start of the line to the end of the JSON string, so that the record's other fields and its siblings stay. */
function stringRest(before: string, after: string): Extent {
  const start = [...before.matchAll(/\\n|[:,[{]\s*["']/g)].at(-1);
  const end = after.search(/(?<!\\)["']\s*(?:[}\]]|,\s*["'[{])/);
  return [start ? before.length - start.index - start[0].length : 0, end === -1 ? after.length : end];
}

const RECORD_KEY = /^\s*(?:- )?[a-z_]+:\s/;

/** From the start of the line to a blank one or to the next field. A line that ends in a colon or opens a tag takes in what follows. */
function paragraph(before: string, after: string, isLog: boolean): Extent {
  const opening = before.slice(before.lastIndexOf('\n') + 1);
  const [first = '', ...rest] = after.split('\n', MOST_LINES);
  let [length, end] = [first.length, first.length];
  let last = first;
  for (const line of rest) {
    const announced = /(?::|<[\w-]+>)\s*$|^```\w+/.test(last);
    if (!announced && (isLog || line.trim() === '' || RECORD_KEY.test(line))) break;
    length += line.length + 1;
    if (line.trim() !== '') [last, end] = [line, length];
  }
  return [opening.length - (RECORD_KEY.exec(opening)?.[0].length ?? 0), end];
}
