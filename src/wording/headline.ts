import path from 'node:path';
import type { Decision } from '../model/decision';
import { traitsOf } from '../model/effect-kind';
import type { AttributedEffect } from '../model/manifest';
import { count, excerpt, listed } from '../model/text';
import { agentName, effectsAskedAbout, relativePath } from './phrases';

const MOST_NAMES = 3;

/** Something that an action would do, in words that fit after "wants to". */
interface Consequence {
  words: string;
  effects: AttributedEffect[];
}

/** Lost history or data outranks lost files, which outrank what cannot be taken back, which outranks the rest. */
function severityOf({ kind, loss, stakes }: AttributedEffect): number {
  if (traitsOf(kind).forbidden) return 4;
  if (loss) return loss.of === 'edits' || loss.of === 'untracked' ? 2 : 3;
  return stakes === 'grave' ? 1 : 0;
}

const worstOf = ({ effects }: { effects: AttributedEffect[] }) => Math.max(...effects.map(severityOf));

/** Folders come before single files, and what does not fit is counted: "12 files in src and 4 other files". */
function nameFiles(decision: Decision, effects: AttributedEffect[]): string {
  const places = new Map<string, { names: string[]; effects: AttributedEffect[] }>();
  for (const effect of effects)
    for (const file of effect.paths ?? [effect.path ?? '']) {
      const name = relativePath(decision, file);
      const key = path.isAbsolute(name) ? path.dirname(name) : (name.split(path.sep)[0] ?? name);
      const place = places.get(key) ?? { names: [], effects: [] };
      place.names.push(effect.target === 'folder' ? `the folder ${name}` : name);
      if (place.effects.at(-1) !== effect) place.effects.push(effect);
      places.set(key, place);
    }
  const parts = [...places]
    .map(([key, { names, effects }]) => ({
      words: excerpt(names.length > 1 ? `${count(names.length, 'file')} in ${key}` : (names[0] ?? ''), 100),
      files: names.length,
      isFolder: names.length > 1 || effects[0]?.target === 'folder',
      effects,
    }))
    .sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || worstOf(b) - worstOf(a) || b.files - a.files);
  if (parts.length <= MOST_NAMES) return listed(parts.map(({ words }) => words));
  const named = parts.filter(({ isFolder }) => isFolder).slice(0, MOST_NAMES - 1);
  const left = parts.slice(named.length).reduce((sum, { files }) => sum + files, 0);
  return listed([...named.map(({ words }) => words), count(left, named.length ? 'other file' : 'file')]);
}

/** Without reads, and without the plain write of a file of which another effect says more. */
function mainEffects(effects: AttributedEffect[]): AttributedEffect[] {
  const explained = new Set(effects.flatMap(({ kind, path }) => (kind.startsWith('file.') ? [] : (path ?? []))));
  const acting = effects.filter(
    ({ kind, path = '' }) => kind !== 'file.read' && !(kind === 'file.write' && explained.has(path)),
  );
  return acting.length ? acting : effects;
}

/** The worst comes first. All deletions are one, also those that Writ would not ask about, so that none goes unnamed. */
function consequencesOf(decision: Decision): Consequence[] {
  const { effects } = decision.manifest;
  const asked = effectsAskedAbout(decision);
  const main = asked.length ? asked : mainEffects(effects);
  const deleted = effects.filter(({ kind }) => kind === 'file.delete');
  const overwritten = main.filter(({ kind, loss }) => kind === 'file.write' && loss);
  const others = main.filter((effect) => !deleted.includes(effect) && !overwritten.includes(effect));
  return [
    ...others.map((effect) => ({ words: effect.summary, effects: [effect] })),
    { words: `delete ${nameFiles(decision, deleted)}`, effects: deleted },
    { words: `discard uncommitted changes to ${nameFiles(decision, overwritten)}`, effects: overwritten },
  ]
    .filter((consequence) => consequence.effects.length > 0)
    .sort((a, b) => worstOf(b) - worstOf(a));
}

/** "install a and b" rather than "install a and install b". */
function withoutRepeatedVerbs(phrases: string[]): string[] {
  const verb = `${phrases[0]?.split(' ')[0]} `;
  if (!phrases.every((phrase) => phrase.startsWith(verb))) return phrases;
  return phrases.map((phrase, index) => (index ? phrase.slice(verb.length) : phrase));
}

/** Fits after "wants to". */
export function describeAction(decision: Decision): string {
  const phrases = [...new Set(consequencesOf(decision).map(({ words }) => words))];
  if (phrases.length) return listed(withoutRepeatedVerbs(phrases));
  return decision.command ? `run ${excerpt(decision.command, 60)}` : `use ${decision.tool}`;
}

export function headlineOf(decision: Decision): string {
  return `${agentName(decision.manifest.principal.host)} wants to ${describeAction(decision)}`;
}
