import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { messageOf } from '../model/text';
import type { EditorEvent, EditorMethod, MethodInput, MethodOutput } from '../protocol/editor';
import type { EditorClient } from '../protocol/editor-client';
import { type Locations, locations } from '../protocol/locations';
import { openClient } from './client';

const LONGEST_RETRY_MS = 30_000;

/** `connected`: a service answers, and may be a new one that knows nothing of this window. */
export type ConnectionEvent = EditorEvent | { type: 'connected' } | { type: 'disconnected' };

/** The throw-away Writ and repository of the demo. */
export interface DemoPlace {
  where: Locations;
  folder: string;
}

/** This window's line to the service. It starts the service, and finds it again when it goes. */
export class Connection implements vscode.Disposable {
  /** Why the service cannot be reached. */
  failure?: string;
  demo?: DemoPlace;
  private readonly events = new vscode.EventEmitter<ConnectionEvent>();
  private watching = new AbortController();
  private client?: Promise<EditorClient>;

  constructor(private readonly log: vscode.LogOutputChannel) {}

  get where(): Locations {
    return this.demo?.where ?? locations();
  }

  get folders(): string[] {
    if (this.demo) return [this.demo.folder];
    return (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) => (uri.scheme === 'file' ? uri.fsPath : []));
  }

  on<Type extends ConnectionEvent['type']>(
    types: Type[],
    listener: (event: Extract<ConnectionEvent, { type: Type }>) => unknown,
  ): void {
    const wanted = (event: ConnectionEvent): event is Extract<ConnectionEvent, { type: Type }> =>
      types.some((type) => type === event.type);
    this.events.event((event) => wanted(event) && this.inBackground(listener(event)));
  }

  /** For work that nobody waits for. A lost service shows in the status bar, so its failures need only the log. */
  inBackground(work: unknown): void {
    Promise.resolve(work).catch((error: unknown) => this.log.error(messageOf(error)));
  }

  /** A function that has the work done once, a little later, however often it is called until then. */
  batched(delayMs: number, work: () => unknown): () => void {
    let due = false;
    return () => {
      if (due) return;
      due = true;
      this.inBackground(
        sleep(delayMs).then(() => {
          due = false;
          return work();
        }),
      );
    };
  }

  async call<Name extends EditorMethod>(name: Name, input: MethodInput<Name>): Promise<MethodOutput<Name>> {
    this.client ??= openClient(this.where);
    return (await this.client).call(name, input);
  }

  /** Starts watching afresh, as is needed when the folders or the demo change. */
  open(): void {
    this.watching.abort();
    this.watching = new AbortController();
    this.inBackground(this.watch(this.watching.signal));
  }

  dispose(): void {
    this.watching.abort();
    this.events.dispose();
  }

  private async watch(signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        this.client = openClient(this.where);
        const client = await this.client;
        let first = true;
        for await (const event of client.watch(this.folders, signal)) {
          [failures, this.failure] = [0, undefined];
          if (first) this.events.fire({ type: 'connected' });
          first = false;
          this.events.fire(event);
        }
      } catch (error) {
        if (signal.aborted) return;
        this.log.warn(`No connection to the service: ${messageOf(error)}`);
        // One break is a service that hands over to a newer one.
        if (failures > 0) this.failure = messageOf(error);
      }
      if (signal.aborted) return;
      this.events.fire({ type: 'disconnected' });
      await sleep(Math.min(1000 * 2 ** failures, LONGEST_RETRY_MS));
    }
  }
}
