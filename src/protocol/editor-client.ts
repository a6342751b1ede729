import { readFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { EDITOR_METHODS, EditorEvent, type EditorMethod, type MethodInput, type MethodOutput } from './editor';
import type { Locations } from './locations';
import { post } from './transport';

/** The channel that can approve. The service must be running: see `ensureService`. */
export class EditorClient {
  constructor(private readonly where: Locations) {}

  async call<Name extends EditorMethod>(
    name: Name,
    input: MethodInput<Name>,
    signal?: AbortSignal,
  ): Promise<MethodOutput<Name>> {
    return EDITOR_METHODS[name].output.parse(await json(await this.send(name, input, signal))) as MethodOutput<Name>;
  }

  /** While this runs, questions about these folders are held for this caller. It ends or throws when the service goes. */
  async *watch(folders: string[], signal?: AbortSignal): AsyncGenerator<EditorEvent> {
    const input = await this.send('watch', { folders }, signal);
    const lines = createInterface({ input });
    try {
      for await (const line of lines) yield EditorEvent.parse(JSON.parse(line));
    } finally {
      // Left listening, readline would turn a later reset of the connection into an uncaught error.
      lines.close();
      input.on('error', () => {}).destroy();
    }
  }

  private async send(name: string, input: unknown, signal?: AbortSignal) {
    const secret = await readFile(this.where.secret, 'utf8');
    return post({ socket: this.where.socket, route: `/editor/${name}`, body: JSON.stringify(input), secret, signal });
  }
}
