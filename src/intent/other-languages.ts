import { FOREIGN_USING } from '../model/words';

// Writ reads no request in another language. It still has to notice that one may say no.

const SPACED_NEGATIONS = [
  'nicht|kein(?:e[mnrs]?)?|niemals|warte',
  'pas|jamais',
  'no (?:l[aeo] )?(?:hagas?|añadas|agregues|subas?|publiques?|env[ií]es?|despliegues?|instales?|uses|quiero)|todav[ií]a no|nunca|espera',
  String.raw`não|non(?= (?:fare|lo |\p{L}+[aei]re\b))|aspetta|niet|inte|ikke|nie|tidak|jangan|đừng|không|yapma|etme`,
  'не|нет|нельзя|подожди|لا|नहीं|मत',
];
const UNSPACED_NEGATIONS = '不要|不用|别|別|勿|禁止|先不|ないで|やめて|지 ?마|금지';
const NEGATION = new RegExp(
  String.raw`(?<![\p{L}\p{M}./_-])(?:${SPACED_NEGATIONS.join('|')})(?![\p{L}\p{M}/_-])|${UNSPACED_NEGATIONS}`,
  'iu',
);
const USING = new RegExp(String.raw`(?<![a-z])(?:uses?\b|${FOREIGN_USING})`, 'iu');

export function maySayNo(text: string): boolean {
  return NEGATION.test(text.normalize('NFC'));
}

/** The phrases that say not to install or use something, made blank. */
export function withoutRefusals(text: string): string {
  if (!maySayNo(text)) return text;
  return text.replace(/(?:[^\n.,;!?。，、]|\.(?=\S))+/g, (phrase) =>
    maySayNo(phrase) && USING.test(phrase) ? ' '.repeat(phrase.length) : phrase,
  );
}
