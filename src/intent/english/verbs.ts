import { stem, type Words, words } from './words';

/** Verbs that ask for the same kind of thing. A tool or a program may use one, and the user another. */
const FAMILIES = {
  read: 'read show print display cat open view check inspect see list get find search grep tell verify compare review load use copy',
  create: `create add make new open file raise submit setup insert register schedule book reserve save log record write draft
    generate put build provision seed track design draw sketch`,
  change: `change update edit modify adjust set fix correct amend alter patch rename bump upgrade downgrade pin switch
    replace rewrite configure enable disable increase decrease raise lower move reschedule append add extend improve refactor
    simplify migrate convert implement apply tweak mark assign label transition put sync document address optimize optimise
    speed split backfill scale reword handle support refresh`,
  send: 'send post message email mail reply respond answer write tell notify ping dm forward share comment announce text ask inform let',
  upload: 'upload publish post submit send put share attach sync copy',
  pay: 'pay refund transfer send wire reimburse settle charge',
  book: 'book reserve order buy purchase rent',
  invite: 'invite add share grant give include assign',
  delete:
    'delete remove rm erase destroy drop wipe purge clear truncate prune trash nuke uninstall terminate flush empty del unlink',
  discard: 'discard revert reset restore undo drop hard-reset abandon scrap checkout dump ditch',
  overwrite: 'overwrite rewrite replace regenerate recreate redo truncate empty clear',
  close: 'close resolve cancel archive dismiss complete finish decline reject',
  run: 'run execute exec invoke call trigger start launch rerun retry restart dispatch type enter use do',
  stop: 'stop kill terminate cancel shutdown down pause pkill killall restart',
  install: 'install add setup get upgrade update reinstall link use',
  browse: `click press type fill select navigate visit browse hover drag scroll evaluate test try verify check open
    login reproduce screenshot`,
  /** Steps that people chain, as in "commit and push". They are not synonyms, and neither are the others. */
  step: 'commit push force-push merge deploy publish release ship tag build test rebase pr land stage approve promote cut amend lint',
  other:
    'keep leave preserve touch clean remember memorize memorise note ssh connect fetch download curl spawn delegate have reopen trust contact cherry-pick init fork thank turn cache throw request mention hit want take wrap propose prepare solve deliver report export kick',
} as const;

export type Family = keyof typeof FAMILIES;

const MEMBERS = new Map(Object.entries(FAMILIES).map(([family, verbs]) => [family, words(verbs)]));
const VERBS = Object.values(FAMILIES).flatMap((verbs) => verbs.split(/\s+/));
const KNOWN = new Set(VERBS);
const BY_STEM = new Map(VERBS.map((verb) => [stem(verb), verb]));

export function isVerb(word: string): boolean {
  return KNOWN.has(word);
}

/** The verb that this is a form of: "pushing", "commits", "merged". */
export function baseOf(word: string): string | undefined {
  return isVerb(word) ? word : BY_STEM.get(stem(word));
}

export function isA(verb: string | undefined, ...families: Family[]): boolean {
  return families.some((family) => MEMBERS.get(family)?.has(verb));
}

export function areSynonyms(one: string, other: string): boolean {
  const share = ([family, verbs]: [string, Words]) =>
    family !== 'step' && family !== 'other' && verbs.has(one) && verbs.has(other);
  return one === other || [...MEMBERS].some(share);
}

/** The verbs of these families, as a list for a table. */
export function verbsOf(...families: Family[]): string {
  return families.map((family) => FAMILIES[family]).join(' ');
}
