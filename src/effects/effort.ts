/** Ends the walk of a command that would take too long to follow. The message fits after "a call that". */
export class TooComplex extends Error {}

const MOST_STEPS = 6000;
/** What one script may take, where what Writ cannot follow in it asks nobody. */
const MOST_STEPS_OF_SCRIPT = 3000;
/** One program, such as `find` in a large tree, has limits of its own. It counts so that it cannot be repeated at will. */
const MOST_STEPS_OF_PROGRAM = 400;

/**
 * The work that one action has cost the service, which all agents share. A step is about what one simple command takes.
 * It is counted rather than timed, so that a busy machine gives the same answer.
 */
export class Effort {
  steps = 0;
  private pending = 0;
  private most = MOST_STEPS;

  /** Notes work in the middle of a program. It counts from the next step on. */
  note(steps: number): void {
    this.pending += steps;
  }

  spend(steps: number): void {
    this.steps += steps + Math.min(this.pending, MOST_STEPS_OF_PROGRAM);
    this.pending = 0;
    if (this.steps > this.most) throw new TooComplex(`takes more than ${MOST_STEPS} steps`);
  }

  /** Follows a script as far as its share goes. Nothing where that was not to its end. */
  async withinShare<Result>(follow: () => Promise<Result>): Promise<Result | undefined> {
    const outer = this.most;
    this.most = Math.min(outer, this.steps + MOST_STEPS_OF_SCRIPT);
    try {
      return await follow();
    } catch (error) {
      // A script must not go unread because the commands before it have spent all there is.
      if (!(error instanceof TooComplex) || this.steps > outer) throw error;
      return undefined;
    } finally {
      this.most = outer;
    }
  }
}
