import path from 'node:path';
import { excerpt } from '../../../model/text';
import { wordSet } from '../../../model/words';
import { type Data, joined, literal, originsOf, unresolved } from '../../data';
import type { ProgramCall, ProgramResult } from '../../programs/program';
import { codeIn } from '../../programs/shells';
import { isSecretName, secretVariable, WHOLE_ENVIRONMENT } from '../environment';
import { isOwnScript, isReadable, reportUnreadable } from '../script-files';
import { filesOf, pathOf, words } from './paths';

/** An operator, a redirection, or a word with its quotes and carets. */
const TOKEN = /&&|\|\||[&|()\n]|\d?>&\d|\d?>>?|<|(?:"[^"\n]*"?|\^.|[^\s"&|()<>])+/gs;

/** The commands that cmd builds in, by the program that does the same to their operands. */
const LIKE = new Map(
  Object.entries({
    del: 'rm -rf',
    erase: 'rm -rf',
    copy: 'cp',
    xcopy: 'cp -R',
    move: 'mv',
    md: 'mkdir -p',
    mkdir: 'mkdir -p',
    type: 'cat',
    findstr: 'cat',
  }),
);
const HARMLESS = wordSet(
  'dir cls ver vol where rem title color chcp pause exit setlocal endlocal tasklist tree timeout',
);
const NOT_FOLLOWED = wordSet('for goto else start format mklink reg diskpart popd assoc ftype');

/** `cmd /c …`, which Git Bash spells `cmd //c`. */
export async function cmd(call: ProgramCall): Promise<ProgramResult> {
  const start = call.args.findIndex(({ text }) => /^\/\/?[ck]/i.test(text));
  const [first, ...rest] = call.args.slice(start);
  const attached = first ? [{ ...first, text: first.text.replace(/^\/+./, '') }] : [];
  const quoted = rest.map((word) =>
    rest.length > 1 && /^[^"]* [^"]*$/.test(word.text) ? { ...word, text: `"${word.text}"` } : word,
  );
  const code = start < 0 ? (await codeIn(call, undefined)).code : joined([...attached, ...quoted], ' ');
  if (!code) return {};
  if (isReadable(code))
    await call.prediction.maybe(() => new Cmd(call).run(code.text.replace(/^\s*"(.*[ &].*)"\s*$/s, unwrapped)));
  else reportUnreadable(call.prediction, code, 'cmd');
  call.prediction.inexact('Writ follows cmd only roughly');
  return call.args.some(({ text }) => /(^|[ &])set\b|%/i.test(text)) ? { stdout: unresolved('', shownBy(code)) } : {};
}

/** cmd strips the quotes around a whole line, but not those around a program's name. */
function unwrapped(whole: string, inner: string): string {
  return inner.includes('"') && !inner.startsWith('"') ? whole : inner;
}

function shownBy({ text }: Data) {
  const names = [...text.matchAll(/%(\w+)%/g)].flatMap(([, name = '']) =>
    isSecretName(name) ? [secretVariable(name)] : [],
  );
  return /(^|&)\s*set\s*(\w*\s*)($|[&|>])/i.test(text) ? [WHOLE_ENVIRONMENT] : names;
}

class Cmd {
  private cwd: string;

  constructor(private readonly call: ProgramCall) {
    this.cwd = call.cwd;
  }

  async run(source: string): Promise<void> {
    let command: string[] = [];
    let stdin: Data | undefined;
    for (const token of [...(source.replace(/^\s*(@?rem\b|::).*/gim, '').match(TOKEN) ?? []), '\n']) {
      if (!/^[&|()\n]+$/.test(token)) {
        command.push(token);
        continue;
      }
      const stdout: Data = await this.redirected(command, stdin);
      stdin = token === '|' ? stdout : undefined;
      command = [];
    }
  }

  private async redirected(tokens: readonly string[], input: Data | undefined): Promise<Data> {
    const { prediction } = this.call;
    const isRedirection = (token = '') => /^(\d?>>?|<)$/.test(token);
    const targets = tokens.flatMap((token, index) =>
      isRedirection(token) ? [{ token, file: pathOf(prediction, this.word(tokens[index + 1] ?? '')) }] : [],
    );
    const source = targets.find(({ token }) => token === '<');
    const own = tokens.filter((token, index) => !/^(\d?>|<)/.test(token) && !isRedirection(tokens[index - 1]));
    const stdin = source ? await prediction.readWord(this.cwd, source.file) : input;
    const { stdout } = await this.command(
      own.map((token) => this.word(token)),
      stdin,
    );
    const output = unresolved('', originsOf(stdout));
    for (const { token, file } of targets) {
      const written =
        token === '<' || /^nul$/i.test(file.text) ? undefined : prediction.locate(this.cwd, file, 'write');
      if (written) await prediction.write(written, output, { append: token.endsWith('>>') });
    }
    return output;
  }

  private word(token: string): Data {
    const { home, temp } = this.call.prediction.context.workspace;
    const values = new Map(Object.entries({ USERPROFILE: home, TEMP: temp[0], TMP: temp[0], CD: this.cwd }));
    const plain = token.replace(/"([^"]*)"?|\^(.)/gs, '$1$2');
    const text = plain.replace(/%(\w+)%/g, (whole, name: string) => values.get(name.toUpperCase()) ?? whole);
    return /%[\w~*]|![\w]+!/.test(text) ? unresolved(text, shownBy(literal(text))) : literal(text);
  }

  private async command([first, ...args]: readonly Data[], stdin: Data | undefined): Promise<ProgramResult> {
    if (!first) return {};
    const { prediction } = this.call;
    const [, name = '', attached = ''] = /^@?([a-z]+(?=[/.]*$|\/\w\b)|.*)(.*)/s.exec(first.text.toLowerCase()) ?? [];
    const switches = attached + joined(args.filter(({ text }) => /^\/\w\b/.test(text))).text.toLowerCase();
    const operands = args.filter(({ text }) => !/^(\/-?\w(:\S*)?)+$/.test(text));
    const files = () => operands.flatMap((word) => filesOf(prediction, this.cwd, word));
    const run = (command: readonly Data[]) => this.call.run(command, { cwd: this.cwd, stdin });
    const like = /^(rd|rmdir)$/.test(name) ? (switches.includes('/s') ? 'rm -rf' : 'rmdir') : LIKE.get(name);
    const deep = /^(del|erase)$/.test(name) && switches.includes('/s');

    if (name === 'call') return this.command(args, stdin);
    if (name === 'if') return this.command(afterCondition(args), stdin);
    if (name === 'echo') return { stdout: joined(args, ' ') };
    if (name === 'set' || HARMLESS.has(name)) return {};
    if (like && !deep) return run([...words(like), ...files()]);
    const [folder, newName] = operands.map((word) => pathOf(prediction, word));
    if (/^(ren|rename)$/.test(name) && folder && newName)
      return run([literal('mv'), folder, joined([literal(path.dirname(folder.text)), newName], '/')]);
    if (/^(cd|chdir|pushd)$/.test(name) && folder?.known !== false)
      this.cwd = prediction.disk.resolve(this.cwd, folder?.text ?? attached);
    else if (
      deep ||
      NOT_FOLLOWED.has(name) ||
      /^(cd|chdir|pushd)$/.test(name) ||
      (/\.(bat|cmd)$/.test(name) && /[\\/]/.test(name))
    )
      return this.notFollowed(first);
    else return run([pathOf(prediction, { ...first, text: first.text.replace(/^@/, '') }), ...args]);
    return {};
  }

  private async notFollowed(word: Data): Promise<ProgramResult> {
    const { prediction } = this.call;
    if (!/\.(bat|cmd)$/i.test(word.text))
      prediction.unknown(`run ${excerpt(word.text)} in cmd, which Writ does not follow`);
    else await runBatchFile({ ...this.call, cwd: this.cwd }, pathOf(prediction, word));
    return {};
  }
}

async function runBatchFile(call: ProgramCall, word: Data): Promise<void> {
  const { code, file } = await codeIn(call, word);
  if (!code || !file) return;
  const steps = () => call.run([literal('cmd')], { stdin: code });
  await call.prediction.tolerating(steps, isOwnScript(call.prediction, file));
}

/** The command in `if [/i] [not] exist NAME command` or `if a==b command`. */
function afterCondition(args: readonly Data[]): readonly Data[] {
  const start = args.findIndex(({ text }) => !/^(\/i|not)$/i.test(text));
  const [first, second] = args.slice(start).map(({ text }) => text);
  if (/^(exist|defined|errorlevel)$/i.test(first ?? '')) return args.slice(start + 2);
  return args.slice(start + (/^(==|equ|neq|lss|leq|gtr|geq)$/i.test(second ?? '') ? 3 : 1));
}
