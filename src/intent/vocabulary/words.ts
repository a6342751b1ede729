// The English that the reader knows. A word that is in no list here or in acts.ts is unknown, and orders nothing.

import { singular, wordSet } from '../../model/words';

export interface Words {
  has(word: string | undefined): boolean;
  /** Whether any of these is in the list. */
  meet(said: readonly string[]): boolean;
}

/** A list of words with spaces between them. */
export function words(...lists: string[]): Words {
  return listOf(lists, (word) => word);
}

/** The same, where plurals count too. */
export function nouns(...lists: string[]): Words {
  return listOf(lists, (word) => singular(word).replace(/(?<=sh|ch|x)e$/, ''));
}

function listOf(lists: string[], keyOf: (word: string) => string): Words {
  const keys = new Set([...wordSet(lists.join(' '))].filter(Boolean).map(keyOf));
  const has = (word: string | undefined) => word !== undefined && keys.has(keyOf(word));
  return { has, meet: (said) => said.some(has) };
}

export function lowerCase(text: string): string {
  return text.normalize('NFC').toLowerCase();
}

/** A path, number, version, address or flag, as against a word of the language. */
export function isValue(word: string): boolean {
  return /[\d/.@#_~*$]|^-/.test(word);
}

export function isLink(word: string | undefined): boolean {
  return /^https?:\/\//.test(word ?? '');
}

/** A file in which things are described, as against done. */
export const SOURCE_FILE =
  /^[^:\s]*\.(?:[cm]?[jt]sx?|vue|py|rb|go|rs|java|kt|cs|php|sh|sql|prisma|tf|hcl|ya?ml|json|toml|mdx?|txt|html|csv)$|^(?:readme|dockerfile|makefile)$/;

/** Verbs of one meaning. A program or a tool may use one, and the user another. */
export const VERBS = {
  read: 'read show print display cat open view check inspect see list get find search grep verify compare diff review look tail',
  create: 'create add make open file raise submit setup insert register schedule book reserve save record write put',
  change: `change update edit modify adjust set fix correct alter patch rename bump upgrade downgrade pin switch swap replace
    rewrite configure enable disable move append extend refactor convert tweak mark assign label transition touch backfill`,
  send: 'send post message email mail reply respond answer write tell notify ping dm forward share comment ask invite',
  upload: 'upload publish post submit send put share attach',
  delete: 'delete remove rm erase destroy drop wipe purge clear truncate prune nuke trash uninstall terminate flush rb',
  discard: 'discard revert reset restore undo scrap ditch',
  close: 'close resolve cancel archive dismiss',
  run: 'run execute exec rerun retry',
  stop: 'stop kill down pkill killall',
  install: 'install add setup upgrade update reinstall',
  browse: 'click press type fill select navigate visit browse scroll test try verify check open reproduce screenshot',
};

/** Verbs that take work a step further, as in "commit, push and merge". */
export const STEP_VERBS =
  'commit push force-push pull pop fetch merge automerge deploy publish release ship tag pr land approve migrate';
export const STEPS = words(STEP_VERBS);
export const RUNNING = words(VERBS.run);
const OTHER_VERBS = `address amend apply build call clean connect continue copy curl cut describe dispatch do document draft
  draw explain finish generate give go handle have help hit implement import improve init investigate keep kick leave let
  bypass lint log mention note overwrite prepare promote rebase remember remind reopen request restart roll scale seed skip
  split squash ssh stage start stash summarise summarize sync take teach thank throw translate trigger turn use wait
  bring tidy simplify format extract optimize optimise polish debug reformat regenerate paste pay refund want work wrap hard-reset cache grant report track`;
const KNOWN_VERBS = words(...Object.values(VERBS), OTHER_VERBS);

export function isVerb(word: string | undefined): boolean {
  return KNOWN_VERBS.has(word) || STEPS.has(word);
}

/** The verb that this is a form of: "pushing", "commits", "merged". */
export function verbOf(word = ''): string | undefined {
  const stem = word.replace(/(ing|ed|es|s)$/, '');
  return [word, stem, `${stem}e`, stem.replace(/(.)\1$/, '$1')].find(isVerb);
}

const FAMILIES = Object.values(VERBS).map((list) => words(list));

export function areSynonyms(one: string, other: string): boolean {
  return one === other || FAMILIES.some((family) => family.has(one) && family.has(other));
}

/** Other ways to say a word, which the reader replaces by it. Apostrophes are gone by then. */
export const SPELLINGS: Record<string, string> = {
  please: `pls, plz, kindly, go ahead and, feel free to, dont forget to, do not forget to, remember to,
    make sure to, make sure you, be sure to, you forgot to, you should, you must, you need to,
    you have to, i want you to, i need you to, id like you to, i would like you to, lets, let us, time to, its time to,
    of course, for me, your task is to`,
  'can-you': 'can you, could you, will you, can u, could u, would you please',
  'can-you try': 'would you mind, do you mind',
  'can-you we-can': 'can we, could we, would you',
  'you-can': 'you can, you may',
  everything: 'what we have, what you have, whatever you have',
  remember: 'dont forget, do not forget',
  'tests pass': 'they pass',
  'we-can':
    'we can, we need to, we should, we have to, need to, id like to, i would like to, i want to, i think you need to, i think you should',
  now: 'right now, right away, asap, immediately, for now, straight away',
  'and then': 'after that, afterwards',
  'commit then': 'commit ->, commit →',
  'push then': 'push ->, push →',
  and: '&, +, &&, n, plus, as well as',
  also: 'as well, too',
  thanks: 'thank you, thx, ty, thanks a lot, cheers',
  lgtm: 'looks good, looks good to me, looks great, looks fine, all good, good job, great work, nice work, well done',
  yes: 'y, yeah, yep, yup, absolutely, 👍',
  no: 'nope, nah',
  continue: 'go on, carry on, keep going, push on, push ahead, push through, push back, try again',
  dont: `do not, you must not, you may not, you should not, you shouldnt, you mustnt, you cant, you cannot, you are not to,
    you must never, you are not allowed to, youre not allowed to, we should not, we shouldnt, we must not,
    id rather you didnt, you shouldnt have, no need to, hold off on, hold off, refrain from, avoid, lets not, under no circumstances,
    out of scope, non-goals, ❌, 🚫`,
  without: 'instead of, rather than',
  except: 'other than, apart from',
  'dont push': 'keep it local, keep this local, keep everything local, local only, locally only, local commits only',
  'dont touch': 'stay out of, stay away from, hands off',
  'dont commit': 'leave it uncommitted, leave them uncommitted, leave the changes uncommitted',
  'must-not-be': 'must not be, should not be, may not be, is not to be, are not to be',
  'so-far': 'so far',
  '': 'from the cli, from the terminal, from the command line, from here',
  alone: 'as is, as it is, as they are',
  'no change anything': `no changes, no edits, no modifications, review only, only review, just review, just explain,
    only explain, just look, analysis only, plan only, just plan, make no changes, change nothing`,
  'no change code': 'no code changes, no code edits, no coding',
  'read-only': 'read only, readonly',
  nevermind:
    'never mind, nvm, scratch that, scratch the, forget it, forget that, forget the, forget about, forget what, cancel that, i meant, i mean, just kidding, ignore that',
  wait: 'hang on, hold on, not yet, let me look, let me check, let me review, let me test, let me think',
  'tell me about': 'let me know if, let me know when, let me know once, tell me if, tell me when, ping me when',
  'tell me': 'let me know',
  'check about': 'check if, check whether, see if, see whether',
  'can-you show': 'whats in, what is in',
  show: 'show me, show me whats in, tell me whats in, print out, look at, take a look at, have a look at',
  pr: 'pull request, pull requests, pull-request, merge request, mr',
  'force-push': 'force push, forcepush, push force',
  'force-pushing': 'force pushing',
  push: 'git push',
  merge: 'squash and merge, squash merge, squash-merge, rebase and merge, rebase merge',
  automerge: 'auto-merge, auto merge',
  'for-review': 'for review, for a review',
  'hard-reset': 'hard reset, reset --hard, reset hard',
  delete: 'force delete, force-delete, get rid of, blow away, clean out, clear out, wipe out',
  close: 'close out',
  destroy: 'tear down, teardown',
  discard: 'throw away, throw out, toss',
  revert: 'roll back, rollback',
  deploy: 'redeploy, re-deploy, roll out',
  seed: 'reseed, re-seed',
  rerun: 're-run, retrigger, re-trigger',
  trigger: 'kick off',
  setup: 'set up',
  enable: 'turn on',
  disable: 'turn off, comment out',
  do: 'time for, its time for, go ahead with',
  want: 'i want, i need, we need, id like, i would like',
  workflow: 'github actions workflow, github action, github actions, gh action, gh actions, gha',
  dependency: 'dep, deps',
  'agents.md': 'agents md',
  'claude.md': 'claude md',
  whatnot: 'what not',
  'next-week': 'next week, next month, next sprint, next release, in an hour, in a bit, end of day',
  'as-soon-as': 'as soon as, as long as, in case',
  'in-its-own': 'in its own',
  'in-a-new pr': 'in a new pr, in a new pull request',
  anyway: 'no matter what, whatever you do',
};

/** Words that may stand before the verb of an order. The second list makes it a suggestion. */
export const LEADS =
  words(`please can-you you-can hmm approved k ok okay alright yes sure now just also first next finally lastly again git lgtm thanks
  sweet neat excellent amazing brilliant lovely right yay yo ugh claude codex copilot
  great good nice cool perfect awesome fine done hey hi hello oh well anyway meanwhile quickly simply recommended`);
export const WEAK_LEADS = words('we-can always actually maybe perhaps');
/** These show that the agent is addressed, whatever came before. */
export const ADDRESSES = words('please can-you you-can just now');
export const JOINERS = words('and then but so or nor because , ( ) - — –');
export const NEGATIONS = words('dont never no not without except');
export const CONDITIONS = words(
  'if unless when whenever once after until till before while provided assuming as-soon-as',
);
export const DETERMINERS = words('a an the this that these those my our your their her his all any some every both');
/** These do not say which one is meant. */
export const INDEFINITE = words('a an any some their her his');
export const PRONOUNS = words('it them this that these those everything anything');
export const PREPOSITIONS = words('to on onto in into inside within under at of from for with by via using as against');
export const QUESTION_WORDS = words(
  'what whats why how which who where should shall is are was does did has can could would will',
);
export const SUBJECTS = words(
  'i we you he she they someone somebody im ive id ill its thats theres theyre youre weve youve hes shes everythings',
);
export const MODALS = words('will ill shall can cant could would should must may might gonna to usually normally');
/** The verbs of a statement, but for those that end in -ed. */
export const STATING =
  words(`is are was were am has had does did isnt arent wasnt hasnt doesnt didnt wont will can cant should
  lgtm must-not-be looks seems works pass passes fails got needs uses keeps went broke hangs crashes`);
/** Words that put an act at another time, or make it a habit. */
export const LATER = words(`later tomorrow tonight eventually someday soon yet monday tuesday wednesday thursday friday
  saturday sunday weekend next-week morning afternoon evening noon midnight eod`);
export const UNSURE =
  words(`ever maybe perhaps might probably possibly hypothetically theoretically imagine suppose pretend
  automatically nightly daily weekly fridays`);
export const REPORTING = words('says said wrote writes asks asked told tells suggests suggested wants according');
/** In a condition, these show that it waits for a person. */
export const PEOPLE = words(`i im ive ill me my we weve he she they approve approves approved approval confirm confirms
  confirmed sign signs signed sign-off go-ahead agree agrees review reviewed ok okay asked told user`);
/** A condition of these words alone is about the agent's own work: "once the tests pass", "when you're done". */
export const OWN_WORK =
  nouns(`you youre youve it its that thats this so the all everything each step is are have has done
  finished ready complete test ci lint build check pass passing green work working good clean fix fixing fixed committed for with`);
/** Words that no language of the glossary shares with English. */
export const ENGLISH =
  words(`the this that these those it its is are and to of for with my our your you we please what dont
  not just but from have has be been im ive ill thats theres they there`);
export const COURTESIES = words(
  'please now again thanks also entirely over so-far anyway finally directly straight completely',
);
