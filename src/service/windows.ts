import path from 'node:path';
import type { EditorEvent } from '../protocol/editor';

export interface Window {
  /** With links resolved. */
  folders: readonly string[];
  send(event: EditorEvent): void;
}

/** A window on a subfolder of the workspace is on it, and so is one on a folder that holds it. */
export function isOn(folders: readonly string[], workspace: string): boolean {
  const holds = (outer: string, inner: string) => path.join(inner, path.sep).startsWith(path.join(outer, path.sep));
  return folders.some((folder) => holds(folder, workspace) || holds(workspace, folder));
}

/** The editor windows that are connected. */
export class Windows {
  readonly all = new Set<Window>();

  on(workspace: string): Window[] {
    return [...this.all].filter(({ folders }) => isOn(folders, workspace));
  }

  /** Without a workspace, every window is told. */
  tell(event: EditorEvent, workspace?: string): void {
    for (const window of workspace === undefined ? this.all : this.on(workspace)) window.send(event);
  }
}
