import { Answers } from './answers';
import { Confinement } from './confinement/confinement';
import { Gaps } from './gaps';
import { Terminal } from './host-quirks';
import { Plans } from './plans';
import { Rehearsals } from './rehearsal/rehearsals';
import { Session } from './session';
import { Verifier } from './verify';

/** A session, with the stages that hold something from one of its calls to the next. They know only the session. */
export class LiveSession extends Session {
  readonly terminal = new Terminal();
  readonly answers: Answers = new Answers(this);
  readonly gaps: Gaps = new Gaps(this);
  readonly plans: Plans = new Plans(this);
  readonly rehearsals: Rehearsals = new Rehearsals(this);
  readonly confinement: Confinement = new Confinement(this);
  readonly verifier: Verifier = new Verifier(this, (...changed) => this.confinement.markObserved(...changed));
  /** The last prompt or result that a host reported, since one event can come through two hosts' settings. */
  lastReport?: { key: string; at: number };
}
