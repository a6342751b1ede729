// A script such as `npm test && git push` is confined as a whole. A step of it that the gate admitted, and that cannot
// work in a sandbox, is started outside: with the words and the folder that were judged, and nothing else from within.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import type net from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { isDeepStrictEqual } from 'node:util';
import { quoteSh } from '../../model/quoting';
import { attempt } from '../../workspace/disk';
import { findProgram, mayWrite, type Variables } from './home';
import { CANNOT_RUN, type PermittedRun } from './launch';
import type { StepReply, StepRequest } from './messages';
import type { OutsideStep } from './permit';

/** What shells, package managers, make and the sandbox set by themselves. Any other variable may change what a step does. */
const INCIDENTAL =
  /^(_|PATH|(OLD)?PWD|SHLVL|INIT_CWD|NODE(_PATH)?|COLOR|EDITOR|M(AKE_?\w+|FLAGS)|(npm|pnpm|yarn|corepack|berry|bun|writ)_\w+|\w+_proxy|(MAVEN|GRADLE|SBT)_OPTS|PROJECT_CWD)$/i;

export class OutsideSteps {
  private readonly left: OutsideStep[];
  /** The file of each step's program, found before confined code could put another on the PATH. */
  private readonly programs = new Map<string, string>();

  constructor(
    private readonly run: PermittedRun,
    private readonly env: Variables,
    /** The variables that the sandbox started the command with. */
    private readonly inner: Variables,
  ) {
    this.left = [...run.permit.steps];
  }

  /** Writes a script for each step's program, which comes first on the sandbox's PATH. Other uses of it stay inside. */
  writeStandIns(folder: string, client: readonly string[]): void {
    fs.mkdirSync(folder, { recursive: true });
    for (const name of new Set(this.left.map(({ words: [program = ''] }) => program))) {
      const [real] = findProgram(name, this.env);
      const forms = this.left
        .filter(({ words }) => words[0] === name)
        .map(({ words }) => quoteSh(words.slice(1).join(' ')));
      const script = `#!/bin/sh
case "$*" in ${forms.join('|')}) ELECTRON_RUN_AS_NODE=1 NODE_OPTIONS= exec ${[...client, name].map(quoteSh).join(' ')} "$@" ;; esac
exec ${quoteSh(real ?? '')} "$@"\n`;
      if (!real || [real, path.dirname(real)].some((file) => mayWrite(this.run.permit, file))) continue;
      this.programs.set(name, real);
      fs.writeFileSync(path.join(folder, name), script, { mode: 0o700 });
    }
  }

  serve(socket: net.Socket): void {
    const reply = (message: StepReply) => socket.write(`${JSON.stringify(message)}\n`);
    const end = (code: number) => socket.end(`${JSON.stringify({ code })}\n`);
    createInterface({ input: socket })
      .on('error', () => {})
      .once('line', (line) => {
        const step = attempt(() => this.take(JSON.parse(line)));
        const real = this.programs.get(step?.words[0] ?? '');
        if (!step || !real) {
          reply({ descriptor: 2, bytes: btoa('Writ: this step cannot leave the sandbox in this form.\n') });
          return end(CANNOT_RUN);
        }
        const { permits, permit } = this.run;
        const words = [real, ...step.words.slice(1)];
        const [program = '', ...args] = step.runsHooks ? [permits.launcher, permit.hooksKey ?? '', ...words] : words;
        const child = spawn(program, args, { cwd: step.cwd, env: this.env, stdio: ['ignore', 'pipe', 'pipe'] });
        child.stdout.on('data', (bytes) => reply({ descriptor: 1, bytes: bytes.toString('base64') }));
        child.stderr.on('data', (bytes) => reply({ descriptor: 2, bytes: bytes.toString('base64') }));
        child.on('error', () => {}).on('close', (code) => end(code ?? 1));
        socket.on('close', () => child.kill());
      });
  }

  private take({ words, cwd, env }: StepRequest): OutsideStep | undefined {
    const at = this.left.findIndex((step) => isDeepStrictEqual([step.words, step.cwd], [words, cwd]));
    const step = this.left[at];
    const isSame = (name: string) =>
      env[name] === this.inner[name] || INCIDENTAL.test(name) || /^(ELECTRON_RUN_AS_NODE|NODE_OPTIONS)$/.test(name);
    if (step && Object.keys(env).every(isSame)) return step.once ? this.left.splice(at, 1)[0] : step;
    this.run.permits.report(this.run.key, { type: 'step', value: String(words[0]) });
    return undefined;
  }
}
