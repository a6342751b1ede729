import { stem, wordSet } from './words';

/** Verbs that ask for the same kind of thing. A tool or a program may use one, and the user another. */
const FAMILIES = {
  read: 'read show print display cat open view check inspect see list get find search grep tell verify compare review load use copy',
  create: `create add make new open file raise submit setup insert register schedule book reserve save log record write draft
    generate put build provision seed track`,
  change: `change update edit modify adjust set fix correct amend alter patch rename bump upgrade downgrade pin switch
    replace rewrite configure enable disable increase decrease raise lower move reschedule append add extend improve refactor
    simplify migrate convert implement apply tweak mark assign label transition put sync document address optimize optimise
    speed split backfill scale reword`,
  send: 'send post message email mail reply respond answer write tell notify ping dm forward share comment announce text ask inform let',
  upload: 'upload publish post submit send put share attach sync copy',
  pay: 'pay refund transfer send wire reimburse settle charge',
  book: 'book reserve order buy purchase rent',
  invite: 'invite add share grant give include assign',
  delete:
    'delete remove rm erase destroy drop wipe purge clear truncate prune trash nuke uninstall terminate flush empty del unlink',
  discard: 'discard revert reset restore undo drop abandon scrap checkout dump ditch',
  overwrite: 'overwrite rewrite replace regenerate recreate redo truncate empty clear',
  close: 'close resolve cancel archive dismiss complete finish decline reject',
  run: 'run execute exec invoke call trigger start launch rerun retry restart dispatch type enter use do',
  stop: 'stop kill terminate cancel shutdown down pause pkill killall restart',
  install: 'install add setup get upgrade update reinstall link use',
  browse: `click press type fill select navigate visit browse hover drag scroll evaluate test try verify check open
    login reproduce screenshot`,
  work: 'commit push force-push merge deploy publish release ship tag build test rebase pr land stage approve promote cut amend',
  other:
    'keep leave preserve touch clean remember memorize memorise note ssh connect fetch download curl spawn delegate have reopen trust contact cherry-pick init',
} as const;

export type Family = keyof typeof FAMILIES;

const MEMBERS = new Map(Object.entries(FAMILIES).map(([family, verbs]) => [family, wordSet(verbs)]));
const VERBS = wordSet(Object.values(FAMILIES).join(' '));
const BY_STEM = new Map([...VERBS].map((verb) => [stem(verb), verb]));

/** The verb that this word is. After a lead-in it may be a gerund or a plural: "avoid pushing", "no commits". */
export function verbOf(word: string, inflected: boolean): string | undefined {
  if (VERBS.has(word)) return word;
  return inflected && !word.endsWith('ed') ? BY_STEM.get(stem(word)) : undefined;
}

export function isA(verb: string, ...families: Family[]): boolean {
  return families.some((family) => MEMBERS.get(family)?.has(verb));
}

/** A step of the kind that people chain: commit and push, build and deploy. */
export function isWorkStep(verb: string): boolean {
  return isA(verb, 'work');
}

export function areSynonyms(one: string, other: string): boolean {
  return (
    one === other ||
    [...MEMBERS].some(
      ([family, verbs]) => family !== 'work' && family !== 'other' && verbs.has(one) && verbs.has(other),
    )
  );
}

export function verbsOf(...families: Family[]): string {
  return families.map((family) => FAMILIES[family]).join(' ');
}
