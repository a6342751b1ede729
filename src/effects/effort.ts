/** Ends the walk of a command that would take too long to follow. The message fits after "a call that". */
export class TooComplex extends Error {}

const MOST_STEPS = 6000;
/** What one script may take, where what Writ cannot follow in it asks nobody. */
const MOST_STEPS_OF_SCRIPT = 3000;
/** One program, such as `find` in a large tree, has limits of its own. It counts so that it cannot be repeated at will. */
const MOST_STEPS_OF_PROGRAM = 400;

const MIB = 1024 * 1024;
/** Of the contents that an action would write: one file's, and all versions of all files. */
const LARGEST_FILE_MIB = 32;
const MOST_WRITTEN_MIB = 256;
/** Of the files that are read as text. */
const MOST_READ_MIB = 48;

/**
 * The work that one action has cost the service, which all agents share. A step is about what one simple command takes.
 * It is counted rather than timed, so that a busy machine gives the same answer.
 */
export class Effort {
  steps = 0;
  private written = 0;
  private read = 0;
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

  /** Counts a predicted content, which stays in memory. */
  write(bytes: number): void {
    this.written += bytes;
    if (bytes > LARGEST_FILE_MIB * MIB) throw new TooComplex(`builds a file of more than ${LARGEST_FILE_MIB} MiB`);
    if (this.written > MOST_WRITTEN_MIB * MIB) throw new TooComplex(`writes more than ${MOST_WRITTEN_MIB} MiB`);
  }

  /** Whether there is room for a file's text. Past that, a file that the action has itself made can only be growing. */
  mayRead(bytes: number, isPredicted: boolean): boolean {
    this.read += bytes;
    if (this.read <= MOST_READ_MIB * MIB) return true;
    if (isPredicted) throw new TooComplex(`reads back more than ${MOST_READ_MIB} MiB of what it writes`);
    return false;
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
