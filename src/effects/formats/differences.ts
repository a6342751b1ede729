import type { ConfigTopic } from '../../model/effect';
import { count, excerpt } from '../../model/text';
import type { Finding } from '../finding';
import { fieldOf } from './dependency';
import type { FileMeaning, FileSetting } from './format';

const MOST_DETAILS = 10;

function byContent(readings: readonly FileMeaning[]): Map<string, FileSetting> {
  return new Map(
    readings.flatMap(({ settings = [] }) => settings).map((one) => [`${one.slot ?? one.label}\0${one.value}`, one]),
  );
}

/** The settings that are added or changed, and those that held something back and are gone. */
export function changedSettings(
  old: readonly FileMeaning[],
  proposed: readonly FileMeaning[],
  topic: ConfigTopic,
  file: string,
): Finding[] {
  const before = byContent(old);
  const after = byContent(proposed);
  const gone = [...before].flatMap(([content, setting]) => (after.has(content) ? [] : setting));
  const known = new Set([...before.values()].flatMap(({ sources = [] }) => sources).map(({ value }) => value));
  const finding = (setting: FileSetting, verb: string, preposition: string): Finding => ({
    kind: 'config.change',
    topic: setting.topic ?? topic,
    target: setting.target,
    runsWhenCalled: setting.runsWhenCalled,
    verb,
    summary: `${verb} ${setting.label} ${preposition} ${file}`,
  });

  const findings: Finding[] = [];
  for (const [content, setting] of after) {
    if (before.has(content)) continue;
    const index = gone.findIndex(({ target, label, slot }) =>
      slot ? target === setting.target : label === setting.label,
    );
    const [was] = index < 0 ? [] : gone.splice(index, 1);
    const fields = (setting.sources ?? []).filter(({ value }) => !known.has(value)).map((source) => fieldOf(source));
    findings.push({
      ...(was ? finding(setting, 'change', 'in') : finding(setting, 'add', 'to')),
      line: setting.line,
      fields,
      ...(fields.length > 0 && { introduces: fields }),
      details: [...(was ? [`Before: ${excerpt(was.value, 300)}`] : []), `After: ${excerpt(setting.value, 300)}`],
    });
  }
  return [...findings, ...gone.filter(({ restrains }) => restrains).map((one) => finding(one, 'remove', 'from'))];
}

/** A workflow that comes or goes as a whole is one thing to decide on. */
export function asOne(findings: readonly Finding[], verb: string, file: string): Finding[] {
  const fields = findings.flatMap((finding) => finding.fields ?? []);
  return findings.slice(0, 1).map((first) => ({
    ...first,
    summary: `${verb} the CI workflow ${file}`,
    target: file.replace(/.*\//, ''),
    fields,
    introduces: fields,
    details: findings.map(({ summary }) => summary),
  }));
}

const LINES_OF: Partial<Record<ConfigTopic, string>> = {
  'agent-instructions': 'instructions for agents',
  'git-hook': 'a git hook',
  'shell-profile': 'code that a shell runs by itself',
  workflow: 'a CI pipeline',
};

/** One finding for a file of prose or code whose words differ. */
export function changedLines(
  old: readonly FileMeaning[],
  proposed: readonly FileMeaning[],
  topic: ConfigTopic,
  file: string,
): Finding[] {
  const before = old.flatMap(({ lines = [] }) => lines).filter(Boolean);
  const lines = proposed.flatMap(({ lines = [] }) => lines);
  const after = lines.filter(Boolean);
  // Prose may be wrapped anew. In code, a line break ends a command.
  const separator = topic === 'agent-instructions' ? ' ' : '\n';
  if (before.join(separator) === after.join(separator)) return [];

  const [kept, remaining] = [new Set(before), new Set(after)];
  const added = after.filter((line) => !kept.has(line));
  const removed = before.filter((line) => !remaining.has(line));
  const verb = added.length > 0 === removed.length > 0 ? 'change' : added.length > 0 ? 'add' : 'remove';
  const amount = count(Math.max(added.length, removed.length, 1), 'line');
  const first = added[0] === undefined ? undefined : lines.indexOf(added[0]) + 1;
  return [
    {
      kind: 'config.change',
      topic,
      target: file.replace(/.*\//, ''),
      verb,
      summary: `${verb} ${amount} of ${LINES_OF[topic] ?? 'code that runs later'} in ${file}`,
      ...(first && { line: first }),
      details: [...removed.map((line) => `- ${line}`), ...added.map((line) => `+ ${line}`)]
        .slice(-MOST_DETAILS)
        .map((line) => excerpt(line, 200)),
    },
  ];
}
