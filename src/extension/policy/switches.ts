import * as vscode from 'vscode';
import type { PolicyStatus } from '../../protocol/editor';
import { type Commands, notify, setContext } from '../commands';
import type { Connection } from '../connection';
import { STAYS_OPEN, type Status } from '../status';

const PROFILES: { label: PolicyStatus['profile']; detail: string }[] = [
  {
    label: 'balanced',
    detail: 'Quiet on ordinary work. Asks before a loss, an unrequested effect or a value that is not yours.',
  },
  { label: 'strict', detail: 'Also asks before every edit and every unfamiliar program.' },
  { label: 'observe', detail: 'Records what it would have done, and stops nothing.' },
];

const PAUSES = [
  { label: '5 minutes', minutes: 5 },
  { label: '15 minutes', minutes: 15 },
  { label: '1 hour', minutes: 60 },
  { label: '4 hours', minutes: 240 },
];

const PROMPT_ANSWERS = [
  {
    label: 'Answer them for me',
    detail: 'Only for actions whose whole effect Writ knows and allows.',
    answerPrompts: true,
  },
  {
    label: 'Leave them to me',
    detail: "Writ adds its own checks, and the agent's prompts stay as they are.",
    answerPrompts: false,
  },
];

/** The user's own switches. They hold for every workspace. */
export function switchCommands(connection: Connection, status: Status): Commands {
  const policies = () => [...status.policies.values()];
  const marked = <Item>(item: Item, current: boolean) => ({ ...item, description: current ? 'current' : undefined });
  status.onDidChange(() =>
    setContext(
      'writ.paused',
      policies().some((policy) => policy.pausedUntil),
    ),
  );

  async function switchProfile() {
    await status.leaveDemo();
    const items = PROFILES.map((item) => marked(item, item.label === policies()[0]?.profile));
    const chosen = await vscode.window.showQuickPick(items, { title: "Writ's profile", ...STAYS_OPEN });
    if (!chosen) return;
    await connection.call('configure', { profile: chosen.label });
    await status.refresh();
    const other = policies().find((policy) => policy.profile !== chosen.label);
    if (other)
      notify('information', `This workspace's policy sets the profile to "${other.profile}", and that holds here.`);
  }

  async function answerPrompts() {
    await status.leaveDemo();
    const items = PROMPT_ANSWERS.map((item) => marked(item, item.answerPrompts === policies()[0]?.answerPrompts));
    const chosen = await vscode.window.showQuickPick(items, {
      title: "Your agents' own permission prompts",
      ...STAYS_OPEN,
    });
    if (chosen) await connection.call('configure', { answerPrompts: chosen.answerPrompts });
  }

  async function pause() {
    await status.leaveDemo();
    const chosen = await vscode.window.showQuickPick(PAUSES, {
      title: 'Pause Writ',
      placeHolder: 'It goes on recording, in every workspace, and resumes by itself.',
      ...STAYS_OPEN,
    });
    if (chosen) await connection.call('pause', { minutes: chosen.minutes });
  }

  return {
    'writ.switchProfile': switchProfile,
    'writ.answerPrompts': answerPrompts,
    'writ.pause': pause,
    'writ.resume': () => connection.call('pause', { minutes: 0 }),
  };
}
