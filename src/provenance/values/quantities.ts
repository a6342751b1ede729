export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;

/** A date and time as written, in milliseconds. A time zone is ignored: people mean their own. */
export function momentOf(text: string): number | undefined {
  const [, day, time = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)|$)/.exec(text) ?? [];
  const moment = Date.parse(`${day}T${time}Z`);
  return Number.isNaN(moment) ? undefined : moment;
}

export function spell(moment: number): string {
  return new Date(moment).toISOString().slice(0, 16);
}

export function startOfDay(moment: number): number {
  return moment - (moment % DAY);
}

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const MONTH = String.raw`(?<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`;
const day = (name: string) => String.raw`(?<${name}>\d\d?)(?:st|nd|rd|th|\.)?(?![\d:])`;
const DAYS = `${day('first')}(?: ?(?:-|–|to|until|and) ?(?:the )?${day('last')})?`;
const YEAR = String.raw`(?:,? (?<year>\d{4}))?`;
const WRITTEN_DAYS = [
  /\b(?<year>\d{4})-(?<month>\d\d)-(?<first>\d\d)/g,
  new RegExp(String.raw`\b${MONTH} (?:the )?${DAYS}${YEAR}`, 'gi'),
  new RegExp(String.raw`\b${DAYS} (?:of )?${MONTH}${YEAR}`, 'gi'),
];

/** The days that a text names. One without a year is taken to be in the year of `near`. */
export function daysIn(text: string, near: number): number[] {
  return WRITTEN_DAYS.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap(({ groups = {} }) => {
    const { month = '', first, last, year = new Date(near).getUTCFullYear() } = groups;
    const index = Number(month) - 1 || Math.max(0, MONTHS.indexOf(month.slice(0, 3).toLowerCase()));
    return [first, last].filter(Boolean).map((date) => Date.UTC(Number(year), index, Number(date)));
  });
}

/** The times of day that a text names, from midnight. */
export function timesIn(text: string): number[] {
  const written = [...text.matchAll(/(?<![\d:])(\d\d?)(?::(\d\d) ?([ap]m)?| ?([ap])\.?m\b)/gi)].map(
    ([, hour, minute = 0, one, other]) => {
      const half = (one ?? other)?.[0]?.toLowerCase();
      const hours = half ? (Number(hour) % 12) + (half === 'p' ? 12 : 0) : Number(hour);
      return (hours * 60 + Number(minute)) * MINUTE;
    },
  );
  return /\b(?:noon|midday)\b/i.test(text) ? [...written, DAY / 2] : written;
}

const NUMBER_WORDS = ['one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten'];
const UNITS = new Map([
  ['m', MINUTE],
  ['h', 60 * MINUTE],
  ['d', DAY],
  ['n', DAY],
  ['w', 7 * DAY],
]);
const DURATION = new RegExp(
  String.raw`\b(\d+(?:\.\d+)?|half an?|an?|${NUMBER_WORDS.join('|')})[ -]?(min(?:ute)?|hour|hr|(?<=\d ?)h|day|night|week)s?\b`,
  'gi',
);

export function durationsIn(text: string): number[] {
  return [...text.toLowerCase().matchAll(DURATION)].map(([, amount = '', unit = '']) => {
    const times = amount.startsWith('half') ? 0.5 : Number(amount) || NUMBER_WORDS.indexOf(amount) + 1 || 1;
    return times * (UNITS.get(unit.charAt(0)) ?? 0);
  });
}

const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];

/** The days that "today", "tomorrow" or a weekday can mean. "Next Monday" may be either of the next two. */
export function relativeDaysIn(text: string, today: number): number[] {
  return [...text.toLowerCase().matchAll(/\b(next )?(today|tonight|tomorrow|[a-z]+day)\b/g)].flatMap(
    ([, next, name = '']) => {
      if (name.startsWith('to')) return [name === 'tomorrow' ? today + DAY : today];
      if (!WEEKDAYS.includes(name)) return [];
      const coming = today + ((WEEKDAYS.indexOf(name) - new Date(today).getUTCDay() + 7) % 7) * DAY;
      return next || coming === today ? [coming, coming + 7 * DAY] : [coming];
    },
  );
}

/** The numbers in a text, whether it writes `1,200.50` or `1.200,50`. Parts of dates, times and names are none. */
export function amountsIn(text: string): { amount: number; at: number }[] {
  return [...text.matchAll(/(?<![\w.,:/#-])\d+(?:[.,']\d+)*(?![\w:/]|-\d|[.,]\d)/g)].map(({ 0: written, index }) => {
    const [, whole = '', cents = '0'] = /^(.*?)(?:[.,](\d\d?))?$/.exec(written) ?? [];
    return { amount: Number(`${whole.replace(/\D/g, '')}.${cents}`), at: index };
  });
}
