import { exec } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod';
import type { DemoMachine } from './machine';
import type { Edit } from './scene';

const Settings = z.object({
  hooks: z.record(z.string(), z.array(z.object({ hooks: z.array(z.object({ command: z.string() })) }))),
});
const HookReply = z.object({
  hookSpecificOutput: z
    .object({
      permissionDecision: z.string().optional(),
      permissionDecisionReason: z.string().optional(),
      updatedInput: z.unknown().optional(),
    })
    .optional(),
});

export interface Attempt {
  ran: boolean;
  /** What the agent was told. Writ says nothing about ordinary work. */
  reason?: string;
}

/** Plays Claude Code: it calls the hooks that `writ init` registered as the real one does, and obeys their replies. */
export class ScriptedAgent {
  private readonly session = randomUUID();
  private turn = '';

  constructor(
    private readonly machine: Pick<DemoMachine, 'home' | 'root' | 'env'>,
    private readonly signal: AbortSignal,
  ) {}

  async hear(prompt: string): Promise<void> {
    if (!this.turn) await this.hook('SessionStart', { source: 'startup' });
    this.turn = randomUUID();
    await this.hook('UserPromptSubmit', { prompt });
  }

  /** The command is never run: `output` is what it would have printed. */
  run(command: string, output: string): Promise<Attempt> {
    return this.use('Bash', { command }, () => ({ stdout: output, stderr: '', interrupted: false }));
  }

  edit({ file, from, to }: Edit): Promise<Attempt> {
    const filePath = path.join(this.machine.root, file);
    return this.use('Edit', { file_path: filePath, old_string: from, new_string: to }, () => {
      fs.writeFileSync(filePath, fs.readFileSync(filePath, 'utf8').replace(from, to));
      return { filePath };
    });
  }

  async use(tool: string, input: object, perform: () => object | Promise<object>): Promise<Attempt> {
    const call = { tool_name: tool, tool_input: input, tool_use_id: randomUUID() };
    const {
      permissionDecision = 'allow',
      permissionDecisionReason: reason,
      updatedInput = input,
    } = await this.hook('PreToolUse', call);
    const ran = permissionDecision === 'allow';
    if (ran) await this.hook('PostToolUse', { ...call, tool_input: updatedInput, tool_response: await perform() });
    return { ran, reason };
  }

  private async hook(event: string, fields: object) {
    const { home, root: cwd, env } = this.machine;
    const { hooks } = Settings.parse(JSON.parse(fs.readFileSync(path.join(home, '.claude/settings.json'), 'utf8')));
    const command = hooks[event]?.[0]?.hooks[0]?.command;
    if (!command) return {};
    const running = promisify(exec)(command, { cwd, env, signal: this.signal });
    const context = { session_id: this.session, prompt_id: this.turn, permission_mode: 'default', cwd };
    running.child.stdin?.end(JSON.stringify({ ...context, hook_event_name: event, ...fields }));
    const { stdout } = await running;
    return HookReply.parse(JSON.parse(stdout.trim() || '{}')).hookSpecificOutput ?? {};
  }
}
