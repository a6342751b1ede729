import { isWithin } from '../model/paths';
import type { EditorEvent } from '../protocol/editor';

export interface Window {
  /** With links resolved. */
  folders: readonly string[];
  send(event: EditorEvent): void;
}

/** A window on a subfolder of the workspace is on it, and so is one on a folder that holds it. */
export function isOn(folders: readonly string[], workspace: string): boolean {
  return folders.some((folder) => isWithin(folder, workspace) || isWithin(workspace, folder));
}

/** The editor windows that are connected. */
export class Windows {
  readonly all = new Set<Window>();
  /** When a window last went away, by each of its folders. */
  private readonly leftAt = new Map<string, number>();

  remove(window: Window): void {
    this.all.delete(window);
    for (const folder of window.folders) this.leftAt.set(folder, Date.now());
  }

  /** Whether a window is on the workspace, or was so lately that it may only be reloading. */
  isExpectedOn(workspace: string, withinMs: number): boolean {
    const lately = [...this.leftAt].filter(([, at]) => Date.now() - at < withinMs).map(([folder]) => folder);
    return this.on(workspace).length > 0 || isOn(lately, workspace);
  }

  on(workspace: string): Window[] {
    return [...this.all].filter(({ folders }) => isOn(folders, workspace));
  }

  /** Without a workspace, every window is told. */
  tell(event: EditorEvent, workspace?: string): void {
    for (const window of workspace === undefined ? this.all : this.on(workspace)) window.send(event);
  }
}
