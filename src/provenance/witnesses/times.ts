import { wordSet } from '../../model/words';
import { cellsUnder, rowsOf } from '../evidence/records';
import { DAY, daysIn, durationsIn, MINUTE, momentOf, relativeDaysIn, spell, timesIn } from '../values/moments';
import type { WitnessOperation } from './operation';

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
