import type { Action } from '../model/action';

/** VS Code's Local agent types into a terminal that keeps its `cd`, while each payload names the workspace's folder. */
export class Terminal {
  private folder: string | undefined;
  private proposed: { call?: string; folder: string } | undefined;

  /** Where the command may run, other than in its `cwd`. No payload tells whether the terminal is still the same. */
  otherFolderFor(action: Action): string | undefined {
    return isTyped(action) && this.folder !== action.cwd ? this.folder : undefined;
  }

  wouldEndIn(action: Action, folder: string | undefined): void {
    if (isTyped(action) && folder) this.proposed = { call: action.call, folder };
  }

  ran({ call }: Action): void {
    if (this.proposed && this.proposed.call === call) this.folder = this.proposed.folder;
  }
}

function isTyped({ principal, operation }: Action): boolean {
  return principal.host === 'vscode-local' && operation.type === 'shell';
}
