import fs from 'node:fs';
import * as z from 'zod';
import { jsonIn } from './tools';

/** A prompt that a host's transcript puts down to a person. */
export interface TranscriptPrompt {
  text: string;
  /** The id that the host's hooks give its turn, where the transcript has it. */
  turn?: string;
}

const Text = z.union([
  z.string(),
  z
    .array(z.object({ text: z.string().optional() }))
    .transform((parts) => parts.flatMap(({ text }) => text ?? []).join('\n')),
]);

/** The formats are the hosts' own, and may change. A row of any other shape is passed over. */
const PromptRow = z.union([
  // Claude Code
  z
    .object({
      type: z.literal('user'),
      turnOrigin: z.enum(['human', 'sdk']),
      promptId: z.string(),
      isMeta: z.literal(false).optional(),
      isSidechain: z.literal(false).optional(),
      message: z.object({ content: Text }),
    })
    .transform(({ message, promptId }) => ({ text: message.content, turn: promptId })),
  // Codex
  z
    .object({ payload: z.object({ type: z.literal('message'), role: z.literal('user'), content: Text }) })
    .transform(({ payload }) => ({ text: payload.content })),
  // Gemini CLI
  z.object({ type: z.literal('user'), content: Text }).transform(({ content }) => ({ text: content })),
  // Copilot
  z
    .object({ type: z.literal('user.message'), data: z.object({ content: Text }) })
    .transform(({ data }) => ({ text: data.content })),
]);

/** Hosts write their own context, commands and notices in the user's name. */
const NOT_A_PROMPT = /^\s*(?:$|<[a-z]+[-_][\w-]+[\s>]|<skill\b|\[Request interrupted|# AGENTS\.md instructions)/;

/** The prompts of one transcript. Each call reads only what was added since the last. */
export class TranscriptReader {
  private readonly found: TranscriptPrompt[] = [];
  private position = 0;

  constructor(readonly file: string) {}

  /** Those that could be read, oldest first. */
  async prompts(): Promise<readonly TranscriptPrompt[]> {
    await this.readOn().catch(() => {});
    return this.found;
  }

  private async readOn(): Promise<void> {
    // Reading a named pipe would stall the session.
    if (!fs.statSync(this.file).isFile()) return;
    let pending: Buffer[] = [];
    for await (const chunk of fs.createReadStream(this.file, { start: this.position })) {
      const end = chunk.lastIndexOf('\n') + 1;
      if (end > 0) {
        const lines = Buffer.concat([...pending, chunk.subarray(0, end)]);
        this.position += lines.length;
        this.found.push(...lines.toString().split('\n').flatMap(promptIn));
        pending = [];
      }
      pending.push(chunk.subarray(end));
    }
  }
}

function promptIn(line: string): TranscriptPrompt[] {
  const prompt = line.includes('"user') && !line.includes('"tool_result"') ? jsonIn(line, PromptRow) : undefined;
  return prompt && !NOT_A_PROMPT.test(prompt.text) ? [prompt] : [];
}
