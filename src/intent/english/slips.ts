/** The words on which most requests and refusals turn. Only their slips are mended, because few of those are other words. */
const KEY_WORDS = 'push commit merge deploy publish request install please open dont never'.split(' ');
const SHORTEST_TO_LOSE_A_LETTER = 6;
const LETTERS = [...'abcdefghijklmnopqrstuvwxyz'];

function slipsOf(word: string): string[] {
  const inPlace = [...word].flatMap((letter, at) => {
    const [head, next, tail] = [word.slice(0, at), word.charAt(at + 1), word.slice(at + 2)];
    const mayBeLost = word.length >= SHORTEST_TO_LOSE_A_LETTER && at > 0 && next !== '';
    return [head + next + letter + tail, head + letter + word.slice(at), mayBeLost ? head + next + tail : word];
  });
  // A key hit too early, as in "hpush". Before other words that makes real ones: "emerge".
  return word === 'push' ? [...inPlace, ...LETTERS.map((letter) => letter + word)] : inPlace;
}

const MEANT = new Map(KEY_WORDS.flatMap((word) => slipsOf(word).map((slip): [string, string] => [slip, word])));
// Redis's list commands.
for (const word of ['lpush', 'rpush']) MEANT.delete(word);

/** The key word that this is with two letters swapped, or one doubled or lost. Any other word stays as it is. */
export function withoutSlip(word: string): string {
  return MEANT.get(word) ?? word;
}
