import * as z from 'zod';
import { FileChange } from '../model/delta';

/** Files are named by their absolute path, and a folder stands for all that is in it. */
export const UndoRequest = z.strictObject({
  /** The id of a decision, of a prompt (all that was done for it) or of an earlier undo. */
  id: z.string(),
  /** Only reports what would happen. */
  dryRun: z.boolean().optional(),
  /** Leaves all other files and refs as they are. */
  only: z.array(z.string()).optional(),
  /** What to take back although it may be the user's own work. */
  pick: z.union([z.literal('all'), z.array(z.string())]).optional(),
  /** Files with unsaved edits in the caller's window, which may not have reported them yet. */
  unsaved: z.array(z.string()).optional(),
});
export type UndoRequest = z.infer<typeof UndoRequest>;

/** What became of one file, folder or ref. A file that could be taken back only in part is there twice. */
export const UndoItem = z.strictObject({
  name: z.string(),
  outcome: z.enum(['restored', 'removed', 'left']),
  /** Why it was left, as a clause after its name. */
  why: z.string().optional(),
  /** It was left only because it was not picked. */
  mayBeYours: z.literal(true).optional(),
  /** A cache or build output. */
  built: z.literal(true).optional(),
  /** From the file's content before the undo to that after it. */
  change: FileChange.optional(),
});
export type UndoItem = z.infer<typeof UndoItem>;

export const UndoReport = z.strictObject({
  /** The id under which this undo can itself be undone. Null if nothing was changed. */
  id: z.string().nullable(),
  restored: z.array(z.string()),
  /** What was left alone, each with the reason. */
  skipped: z.array(z.string()),
  /** Empty where nothing was left to take back. */
  items: z.array(UndoItem),
});
export type UndoReport = z.infer<typeof UndoReport>;
