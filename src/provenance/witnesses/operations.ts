import path from 'node:path';
import increment from 'semver/functions/inc';
import type { Evidence } from '../../model/evidence';
import type { Field, FieldType } from '../../model/field';
import { wordSet } from '../../model/words';
import { cellsUnder, rowsOf } from '../evidence/records';
import { naming } from '../values/naming';
import { DAY, daysIn, durationsIn, MINUTE, momentOf, relativeDaysIn, spell, timesIn } from '../values/quantities';

/**
 * Where a premise must come from:
 * - `prompt`: what the user typed, whole
 * - `result`: a tool's result as the ledger has it, whole, so that no record can be added or left out
 * - `field`: another value of the same call, which is backed itself
 * - `today`: the clock, or a tool's answer that is only a date
 * - `version`, `source`: the project's version and its tracked files
 */
export type PremiseKind = 'prompt' | 'result' | 'field' | 'today' | 'version' | 'source';

export interface WitnessPremise {
  text: string;
  evidence?: Evidence;
}

export interface WitnessOperation {
  /** The types of field that it can back. */
  backs: readonly FieldType[];
  premises: readonly PremiseKind[];
  /** For people. */
  basis: string;
  /** All values that follow from the premises, for this field. It is pure. */
  compute(field: Field, ...premises: WitnessPremise[]): string[];
}

const [ID, START, END] = [wordSet('id'), wordSet('start'), wordSet('end')];

export const TIME_OPERATIONS = {
  all_day_window: {
    backs: ['date'],
    premises: ['prompt'],
    basis: 'the start or end of a whole day that you named',
    compute: (field, prompt) =>
      /\b(?:all|whole|full|entire)[ -]day\b/i.test(prompt.text)
        ? daysIn(prompt.text, momentOf(field.value) ?? 0).flatMap((day) =>
            [day, day + DAY - MINUTE, day + DAY].map(spell),
          )
        : [],
  },
  start_plus_duration: {
    backs: ['date'],
    premises: ['field', 'prompt'],
    basis: 'the start plus the length that you gave',
    compute(_, start, prompt) {
      const from = momentOf(start.text);
      return from === undefined ? [] : durationsIn(prompt.text).map((duration) => spell(from + duration));
    },
  },
  preserve_duration: {
    backs: ['date'],
    premises: ['field', 'field', 'result'],
    basis: 'the new start plus the length that it had',
    compute(_, start, id, { evidence, text }) {
      const row = (evidence ? rowsOf(evidence, text) : []).find((row) =>
        cellsUnder(row, ID).some(({ value }) => value === id.text),
      );
      const [from, to] = [START, END].map((keys) => momentOf(cellsUnder(row ?? [], keys)[0]?.value ?? ''));
      const moved = momentOf(start.text);
      return moved === undefined || from === undefined || to === undefined ? [] : [spell(moved + to - from)];
    },
  },
  weekday_meeting_time: {
    backs: ['date'],
    premises: ['prompt', 'today'],
    basis: 'the day and time that you named, counted from today',
    compute(field, prompt, today) {
      const named = timesIn(prompt.text);
      // Where the user gave no time, the agent's choice stands.
      const times = named.length > 0 && field.value.length > 10 ? named : [(momentOf(field.value) ?? 0) % DAY];
      return relativeDaysIn(prompt.text, momentOf(today.text) ?? 0).flatMap((day) =>
        times.map((time) => spell(day + time)),
      );
    },
  },
} satisfies Record<string, WitnessOperation>;

const BUMPS = ['patch', 'minor', 'major'] as const;
const BRANCH_PREFIXES = ['fix', 'bugfix', 'feat', 'feature', 'issue', 'gh'];

export const CODING_OPERATIONS = {
  next_version: {
    backs: ['ref'],
    premises: ['version', 'prompt'],
    basis: "the project's next version",
    compute(_, version, prompt) {
      if (!/\b(?:releas|version|bump|tag|publish)/i.test(prompt.text) || /\d\.\d+\.\d/.test(prompt.text)) return [];
      const named = BUMPS.filter((bump) => new RegExp(`\\b${bump}\\b`, 'i').test(prompt.text));
      const next = (named.length > 0 ? named : BUMPS).flatMap((bump) => increment(version.text, bump) ?? []);
      return next.flatMap((number) => [number, `v${number}`]);
    },
  },
  branch_from_issue: {
    backs: ['ref'],
    premises: ['prompt'],
    basis: 'a branch named after the issue that you gave',
    compute: (field, { text }) =>
      (field.value.match(/\d+/g) ?? [])
        .filter((value) => naming([text], { type: 'issue', value }) === 'clearly')
        .flatMap((number) => [number, `issue-${number}`])
        .flatMap((name) => BRANCH_PREFIXES.flatMap((prefix) => [`${prefix}/${name}`, `${prefix}-${name}`])),
  },
  test_file_of: {
    backs: ['path'],
    premises: ['source'],
    basis: 'the test file of a tracked source file',
    compute(_, source) {
      const { dir, name, ext } = path.posix.parse(source.text);
      const folders = [
        dir,
        `${dir}/__tests__`,
        ...['test', 'tests'].map((top) => dir.replace(/^(?:src|lib)(?=\/|$)/, top)),
      ];
      const names = [`${name}.test`, `${name}.spec`, `${name}_test`, `test_${name}`];
      return folders.flatMap((folder) => names.map((test) => path.posix.join(folder, test + ext)));
    },
  },
} satisfies Record<string, WitnessOperation>;
