import fs from 'node:fs';
import * as z from 'zod';
import { RememberedAnswer } from '../model/answer';

/** A stored format: the answers that hold for a project, by its folder. */
const AnswersFile = z.strictObject({
  version: z.literal(1),
  workspaces: z.record(z.string(), z.array(RememberedAnswer)),
});

/** What the user answered "Always" to. It is no part of the policy, so adding to it voids nothing. */
export class ProjectAnswers {
  constructor(private readonly file: string) {}

  of(workspace: string): RememberedAnswer[] {
    return this.all()[workspace] ?? [];
  }

  /** If the file is damaged, nothing is remembered, and Writ asks again. */
  all(): Record<string, RememberedAnswer[]> {
    try {
      return AnswersFile.parse(JSON.parse(fs.readFileSync(this.file, 'utf8'))).workspaces;
    } catch {
      return {};
    }
  }

  add(workspace: string, answers: readonly RememberedAnswer[]): void {
    this.save({ ...this.all(), [workspace]: [...this.of(workspace), ...answers] });
  }

  /** Says whether there was such an answer. */
  revoke(id: string): boolean {
    const [workspace, answers] = Object.entries(this.all()).find(([, kept]) => kept.some((one) => one.id === id)) ?? [];
    if (workspace && answers) this.save({ ...this.all(), [workspace]: answers.filter((one) => one.id !== id) });
    return workspace !== undefined;
  }

  private save(workspaces: Record<string, RememberedAnswer[]>): void {
    fs.writeFileSync(`${this.file}.new`, JSON.stringify({ version: 1, workspaces }, null, 2), { mode: 0o600 });
    fs.renameSync(`${this.file}.new`, this.file);
  }
}
