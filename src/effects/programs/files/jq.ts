import { type Data, decoded, originsOf, unresolved } from '../../data';
import type { Content } from '../../disk/entry';
import { WHOLE_ENVIRONMENT } from '../../shell/environment';
import type { Call, Program } from '../program';
import { inputsOf } from './syntax';

const STRING = String.raw`"(?:[^"\\]|\\[^(])*"`;
const KEY = new RegExp(String.raw`\.([A-Za-z_]\w*)|\.(${STRING})|\.?\[(${STRING})\]`, 'g');
const BARE_KEY = new RegExp(String.raw`${STRING}|\b([A-Za-z_]\w*)(?=\s*:)`, 'g');
const STAGE = new RegExp(`(?:${STRING}|[^"|])+`, 'g');

/** `--arg NAME VALUE` and its like take two words. `reader` deals with the rest. */
export function jq(reader: Program): Program {
  return async (call) => {
    const args: Data[] = [];
    const extra: Data[] = [];
    const variables = new Map<string, string>();
    for (const rest = [...call.args]; rest.length > 0; ) {
      const [option, name, value] = rest;
      if (option?.text === '--arg' && value) variables.set(`$${name?.text}`, value.text);
      if (/^--(slurpfile|rawfile)$/.test(option?.text ?? ''))
        extra.push(...(await inputsOf(call, rest.splice(0, 3).slice(2))));
      else if (/^--arg(json)?$/.test(option?.text ?? '')) extra.push(...rest.splice(0, 3));
      else args.push(...rest.splice(0, 1));
    }
    const { stdout } = await reader({ ...call, args });
    const environment = args.some((word) => /^(\$ENV|env)$/.test(word.text.trim()));
    const secrets = environment ? [WHOLE_ENVIRONMENT] : [];
    const saved = call.args.every((word) => word.known) ? () => editedFile(call, args, variables) : undefined;
    return { stdout: { ...unresolved('', [...originsOf(stdout, ...extra), ...secrets]), saved } };
  };
}

/** What `jq '.version = "2.0.0"' package.json` prints, so that the new manifest is judged by what changes. */
async function editedFile(
  { prediction, cwd }: Call,
  [filter, file, extra]: readonly Data[],
  variables: ReadonlyMap<string, string>,
): Promise<Content | undefined> {
  const { disk } = prediction;
  const entry = file && !extra ? disk.entry(disk.resolve(cwd, file.text)) : undefined;
  if (!filter || entry?.type !== 'file') return undefined;
  const document = parsed(decoded(await disk.load(entry.content)));
  const stages = filter.text.match(STAGE) ?? [];
  if (!isObject(document) || stages.join('|') !== filter.text) return undefined;
  if (!stages.every((stage) => applies(stage.trim(), document, variables))) return undefined;
  prediction.inexact('jq may spell numbers and order keys in another way');
  return { from: 'bytes', bytes: Buffer.from(`${JSON.stringify(document, null, 2)}\n`), keeps: entry.content };
}

/** Carries out `.`, `.a.b = VALUE`, `.a += {b: VALUE}` or `del(.a.b)`, and says whether the stage was one of those. */
function applies(stage: string, document: Record<string, unknown>, variables: ReadonlyMap<string, string>): boolean {
  if (stage === '.') return true;
  const [, deleted, assigned = '', adds, source = ''] = /^(?:del\((.*)\)|([^=]*?)(\+?)=(.*))$/s.exec(stage) ?? [];
  const place = (deleted ?? assigned).trim();
  const keys = [...place.matchAll(KEY)].map(
    ([, plain, dotted, bracketed]) => plain ?? parsed(dotted ?? bracketed ?? ''),
  );
  const value =
    variables.get(source.trim()) ?? parsed(source.replace(BARE_KEY, (token, key) => (key ? `"${key}"` : token)));
  if (!place.startsWith('.') || place.replace(KEY, '') !== '' || (!deleted && value === undefined)) return false;
  let holder: unknown = document;
  for (const [index, key] of keys.entries()) {
    if (!isObject(holder) || typeof key !== 'string' || key in Object.prototype) return false;
    if (deleted && !(key in holder)) break;
    if (index < keys.length - 1) holder[key] ??= {};
    else if (deleted) delete holder[key];
    else if (!adds) holder[key] = value;
    else if (isObject(value) && isObject(holder[key] ?? {})) holder[key] = { ...(holder[key] ?? {}), ...value };
    else return false;
    holder = holder[key];
  }
  return true;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
