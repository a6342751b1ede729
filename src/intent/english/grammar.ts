import { phrases, words } from './words';

// The English that Writ reads. Apostrophes are dropped first, so "don't" is "dont" and "I'll" is "ill".

/** What may stand before the verb of a request without changing it. */
export const LEAD_INS = phrases(`
  please, pls, plz, kindly, ok, okay, k, yes, yeah, yep, yup, sure, alright, right, great, good, cool, nice, perfect,
  thanks, hey, hi, so, now, just, also, first, next, finally, lastly, afterwards, after that, again, actually, simply,
  quickly, always, still, only, immediately, directly, maybe, as well, instead, then, and, lgtm, manually,
  automatically, completely, permanently, safely, really, even, ever, at the end, when done, once done, go ahead, go on,
  go, lets, let us, help me, help us, try to, try, time to, its time to, proceed to, proceed with, go ahead with, finish by, wrap up by, start by,
  continue to, you have my go-ahead to, permission granted to, you forgot to, you still need to,
  feel free to, make sure to, make sure you, make sure that you, be sure to, remember to, ensure you, dont forget to,
  do not forget to, never forget to, dont hesitate to, you can, you may, you should, you must, you need to,
  you have to, you first have to, you first need to, you also have to, you also need to, note that,
  youll need to, you will need to, you are allowed to, youre allowed to, you are free to, youre free to,
  you have permission to, you have my permission to, its ok to, its okay to, its fine to, it is ok to, it is fine to,
  i want you to, i need you to, id like you to, i would like you to, i want to, i need to, id like to, i would like to,
  we need to, we have to, we should, we can, we must, we want to, need to, i think, i guess, of course, no worries, no problem, no rush, youre good to, good to, ready to, i suggest we, i suggest you,
  i would suggest we, your task is to, your job is to, im looking to, git, npm, pnpm, yarn, cargo`);

/** Lead-ins that make a request of a question. */
export const POLITE_QUESTIONS = phrases(`
  can you, could you, would you, will you, can u, could u, can we, could we, would you mind, do you mind, mind,
  why dont you, why dont we, why not, are you able to, would you be able to`);

/** How an agent offers to do something. */
export const OFFERS = phrases(`
  shall i, should i, can i, may i, shall we, should we, do you want me to, want me to, would you like me to,
  do you want to, would you like to, want to, like me to, ready to, im ready to, ok to, okay to, is it ok to, is it okay to,
  is it ok if i, i can, i could, i will, ill, id, i would, i propose to, i plan to, im going to, i am going to, let me,
  i suggest, i recommend, the next step is to, next step is to, let me know if you want me to,
  let me know if youd like me to`);

/** What rules out the verb after it. */
export const NEGATIONS = phrases(`
  dont, do not, never, not, no, nor, neither, no need to, no longer, no more, not to, must not, mustnt, should not,
  shouldnt, you shouldnt, we shouldnt, you mustnt, you cant, you cannot, you dont need to, you dont have to,
  you do not need to, we dont need to, we dont want to, we dont want, we wont, i dont want you to, i do not want you to,
  i dont want to, i dont want, i do not want, id rather you didnt, id rather not, id prefer you didnt, you are not allowed to,
  youre not allowed to, under no circumstances, avoid, skip, stop, cancel, without, instead of, rather than, except, except for,
  apart from, other than, hold off on, hold off, refrain from, wait before, wait with, wait to, forget about, forget,
  forget what i said about, i take back what i said about, i changed my mind about, hold,
  ask before, ask me before, ask me first before, check with me before, confirm with me before, tell me before,
  i dont think you should, i dont think we should, i didnt ask you to, i never asked you to, theres no need to, we dont,
  you dont, you never, we never, you do not, we do not, i no longer want to, we no longer need to, nothing`);

/** These ask for a result, whose participle is the verb: "get this merged", "I want it deployed". */
export const WISHES = phrases(`
  get, have, i want, i need, id like, i would like, we need, we want, make sure, ensure, this should be, it should be,
  this needs to be, it needs to be, this can be, it can be`);

/** These ask for the step that the noun after them names: "time for a PR". */
export const CALLS_FOR = phrases(`
  time for, its time for, it is time for, ready for, were ready for, we are ready for, now for, on to, onto, next up is,
  all thats left is, all that is left is, the last step is, the next step is, go for`);

/** After a step, these rule it out: "pushing is not allowed". */
export const BANS = phrases(`
  is not allowed, isnt allowed, are not allowed, is forbidden, is off limits, is off-limits, is not needed, isnt needed,
  is not ok, is up to me, can wait`);

/** A clause that is one of these keeps the work from being pushed. */
export const STAYS_LOCAL = phrases(`
  keep it local, keep this local, keep everything local, keep the changes local, keep things local, stay local,
  keep it on my machine, keep this on my machine, local only, locally only, local commits only, commit locally only,
  work locally, leave the remote alone`);

/** These start a clause of their own wherever they stand. */
export const CLAUSE_OPENERS = phrases(`
  without, except, nor, dont, do not, never, please, lets, instead of, rather than, apart from, other than, can you,
  could you, go ahead, feel free, no need, of course`);

/** The user will do it themselves, so the agent should not. */
export const RESERVATIONS = phrases('ill, i will, let me, im going to, i am going to, im gonna');

/** A request with one of these waits for the user's word, and is not one yet. */
export const DEFERRALS = phrases(`
  when i, when im, when ive, once i, once im, once ive, after i, after ive, after we, once we, once weve, when were,
  if i say, if i ask, if i tell, if i approve, if i confirm, until i, unless i, with my approval, with my permission,
  after my, if asked, when asked, if explicitly, when explicitly, if the user, when the user, if requested, when requested,
  later, tonight, tomorrow, next week, not yet, not now, myself, ourselves, eventually, someday, at some point`);

/** What comes after one of these in a sentence waits for the user. */
export const WAITS = phrases(`
  ask me, check with me, confirm with me, wait for me, wait for my, wait until i, let me review, let me check, let me look`);

/** Before a colon, these show that what follows is the user's own business. */
export const OWN_NOTES = phrases(
  'to self, to myself, for myself, todo for me, to-do for me, reminder for me, my todo, my to-do',
);

/** A condition that opens a sentence. The request follows it. */
export const CONDITIONS = words('if when once after before while until unless whenever as since because assuming');

/** Words that a condition ends in, where its comma is missing: "if the tests pass push it". */
export const CONDITION_ENDS = words('pass passes passing green done ready works finished complete succeeds good ok');

/** The verbs of a statement or a question. "Deploy is broken" asks for nothing. */
export const FINITE_VERBS = words(`
  is are was were isnt arent wasnt werent has have had hasnt havent does did doesnt didnt will wont would can cant cannot
  could should shouldnt must might may fails failed works worked broke breaks seems looks keeps takes needs gives
  throws returns hangs crashes crashed says said went got succeeded stays matters`);

export const QUESTION_WORDS = words(`
  how what whats why where which who whether should shall did does is are was were has have would will can could am`);

/** What follows one of these is somebody else's words. */
export const SPEECH = words(`
  says said saying reads wrote writes suggests suggested recommends claims asks asked tells told wants prints mentions
  commented replied sent posted received according`);

/** These open a clause whose verbs are inflected, so that a bare verb after the next comma is the user's own again. */
export const SUBCLAUSES = phrases(`
  whether, script that, script which, workflow that, workflow which, job that, step that, function that, command that,
  button that, action that, hook that`);

/** Before one of these a verb stays bare, and so do those listed after it: "lets me commit, tag and push". */
export const BEFORE_BARE_VERBS = words(
  'to should must can could will would may might let lets need needs please i we you',
);

/** What follows one of these describes something: what a program does, or how a thing is done. */
export const DESCRIPTIONS = phrases(`
  how to, how i, how we, how you, what happens, what if, imagine, suppose, script to, workflow to, job to, step to,
  function to, command to, button to, action to, hook to, able to, steps to,
  way to, instructions to, tried to, used to, it should, that should, which should, that will, which will, that can,
  users can, user can, let users, lets users, make ci, have ci`);

/** Verbs that follow one of these are the names of things: "add the commands pull and push". */
export const NAME_LISTS = words(
  'methods functions commands subcommands stages steps jobs operations endpoints events buttons checklist guide',
);

/** Before a colon, these introduce a text and not a list of tasks. */
export const TEXT_NOUNS = words(
  'message error output log text comment title description example translate summarise summarize explain',
);

export const DETERMINERS = words(`
  the a an this that these those my our your its their his her all any every each both some another`);

/** Objects that point at something said before, or at the work as a whole. */
export const PRONOUNS = words('it them this that these those everything anything all both one ones');

/** A verb's direct object ends before one of these. */
export const OBJECT_ENDS = words(`
  to into onto in on at from with for of under inside within via using by as about around against over up out off down back
  if when once after before while until unless because since so whatever which where who what straight away going that named called titled
  please pls plz thanks now again too first yet already anyway today asap right directly immediately instead still then
  myself ourselves yourself later tomorrow here there anymore alone untouched unchanged`);

/** Several words that mean one. */
export const MEANINGS = new Map(
  Object.entries({
    pr: 'pull request, pull requests, merge request, merge requests, pull-request, prs, mr, pr time',
    'force-push': 'force push, force pushing, force-pushing, forcepush, forced push',
    merge: 'squash merge, squash-merge, squash and merge, rebase and merge, auto-merge, auto merge',
    delete: 'get rid of, clean out, blow away, do away with',
    discard: 'throw away, throw out',
    clean: 'clean up, cleanup, tidy up, clear up',
    setup: 'set up, scaffold, bootstrap',
    revert: 'roll back, rollback, back out',
    deploy: 'roll out, re-deploy, redeploy',
    rerun: 're-run, re run, re-trigger, retrigger',
    trigger: 'kick off',
    destroy: 'tear down',
    start: 'spin up, bring up, fire up',
    stop: 'shut down, take down, bring down',
    'hard-reset': 'hard reset, reset hard, reset --hard',
    '--force': 'with force, by force',
    read: 'what is in, whats in, look at, take a look at, have a look at, look in, look into, look up',
    deliver: 'finish with, end with',
    email: 'e-mail',
    vscode: 'vs code',
  }).flatMap(([meaning, list]) => list.split(', ').map((spelling): [string, string] => [spelling, meaning])),
);

/** A reply that opens with one of these agrees to what the agent proposed. */
export const ASSENTS = phrases(`
  yes, y, ya, yea, yeh, yeah, yep, yup, ja, si, sí, sim, oui, да, sure, k, ok, okay, alright, go ahead, go for it, go on, do it, do that, do so, do both, please do,
  proceed, sounds good, looks good, lgtm, approved, agreed, confirmed, lets do it, lets do that, lets go, absolutely, 👍`);

/** A clause that is only one of these takes back what was asked just before. */
export const RETRACTIONS = phrases(`
  never mind, nevermind, nvm, scratch that, scrap that, belay that, cancel that, cancel, forget that, forget it, ignore that, disregard that,
  dont, do not, dont do that, dont do it, do not do that, not yet, not now, stop, hold on, hold off, abort, wait no, no wait,
  i changed my mind, changed my mind, i take that back, on second thought, on second thoughts, change of plan, change of plans`);
