// Which shell runs a command on Windows. Read as another shell's, it could seem to do something else.
import os from 'node:os';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import type { ToolContext, WindowsShell } from './tools';

const Profile = z.object({
  path: z.union([z.string(), z.array(z.string())]).optional(),
  source: z.string().optional(),
});
const TerminalSettings = z.object({
  'chat.tools.terminal.terminalProfile.windows': Profile.nullish(),
  'terminal.integrated.defaultProfile.windows': z.string().nullish(),
  'terminal.integrated.profiles.windows': z.record(z.string(), Profile.nullable()).optional(),
});

/** By the name of a program or of a terminal profile. */
export function shellNamed(name: unknown): WindowsShell {
  if (/\b(bash|zsh|sh|wsl)(\.exe|\))?$/i.test(String(name))) return 'bash';
  return /\b(cmd(\.exe)?|command prompt)$/i.test(String(name)) ? 'cmd' : 'powershell';
}

/** The shell of the terminal that an editor gives its agent, by the user's and the workspace's settings. */
export function editorShell({ cwd, readText }: ToolContext, editors = ['Code - Insiders', 'Code']): WindowsShell {
  const data = process.env.APPDATA ?? path.join(os.homedir(), 'AppData', 'Roaming');
  const folders = [...editors.map((editor) => path.join(data, editor, 'User')), path.join(cwd, '.vscode')];
  const settings: z.infer<typeof TerminalSettings> = Object.assign(
    {},
    ...folders.map((folder) => TerminalSettings.safeParse(parse(readText(path.join(folder, 'settings.json')))).data),
  );
  const name = settings['terminal.integrated.defaultProfile.windows'];
  const profile =
    settings['chat.tools.terminal.terminalProfile.windows'] ??
    settings['terminal.integrated.profiles.windows']?.[name ?? ''];
  return shellNamed([profile?.path ?? profile?.source ?? name].flat()[0]);
}
