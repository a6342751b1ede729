// tmux and screen start commands, and type into terminals whose state Writ does not know.
import { excerpt } from '../../model/text';
import { type Data, joined, literal, originsOf, unresolved } from '../data';
import { ENVIRONMENT_LISTING } from '../shell/environment';
import { Options } from './options';
import type { ProgramCall, ProgramResult } from './program';

const LOOKS = /^(ls|list-|has|capture|display|show|select-|resize-|rename-|kill-(session|window|pane)|quit|hardcopy)/;

/** tmux takes the names of keys in any letter case. Those with a modifier include `C-c`, `M-x`, `S-Up` and `^C`. */
const KEY =
  /^(?:(?:[CMS]-|\^)+(?:.|Space|Enter|KPEnter)|(?:[CMS]-|\^)*(?:B?Tab|Escape|BSpace|Up|Down|Left|Right|Home|End|[ID]C|Insert|Delete|[NP]Page|Page(?:Up|Down)|Pg(?:Up|Dn)|F\d\d?))$/i;
/** After these, the next text starts a line of its own. */
const ENDS_LINE = /^(?:(?:KP)?Enter|(?:C-|\^)[mjcdz])$/i;
/** At a prompt, they bring back an earlier command, or a part of one. */
const RECALLS = /^(?:(?:[CMS]-)*(?:Up|PPage|PageUp|PgUp)|(?:C-|\^)[proy_]|M-.)$/i;

export async function multiplexer(call: ProgramCall): Promise<ProgramResult> {
  const { prediction, name, args } = call;
  const leading = new Options(args, { valued: '-L -S -f -c -p -t -T', stopAtOperand: true });
  if (name === 'screen' && !leading.has('-X')) return start(call, leading.operands);
  const outputs: (Data | undefined)[] = [];
  for (const [first = literal('new'), ...rest] of commandsIn(leading.operands)) {
    const subcommand = first.text;
    if (/^show-?env/.test(subcommand)) outputs.push(ENVIRONMENT_LISTING);
    else if (/^(send|send-keys|stuff)$/.test(subcommand)) outputs.push((await type(call, rest)).stdout);
    else if (/^(new|split|respawn|run)/.test(subcommand)) {
      const options = new Options(rest, { valued: '-t -s -n -c -x -y -e -F -l -p', stopAtOperand: true });
      outputs.push((await start(call, options.operands, options.value('-c'))).stdout);
    } else if (!LOOKS.test(subcommand))
      prediction.unknown(`run ${name} ${excerpt(subcommand)}, which Writ does not follow`);
  }
  const [only] = outputs;
  return { stdout: only && outputs.length === 1 ? only : unresolved('', originsOf(...outputs)) };
}

/** A word that is `;`, or ends in it, ends one of tmux's commands. */
function commandsIn(words: readonly Data[]): Data[][] {
  let command: Data[] = [];
  const commands = [command];
  for (const word of words) {
    const ends = /(?<!\\);$/.test(word.text);
    if (word.text !== ';') command.push(ends ? { ...word, text: word.text.slice(0, -1) } : word);
    if (!ends) continue;
    command = [];
    commands.push(command);
  }
  return commands;
}

async function start(call: ProgramCall, words: readonly Data[], folder?: Data): Promise<ProgramResult> {
  const { prediction } = call;
  if (words.length === 0) return {};
  if (folder?.known === false) {
    prediction.unknown(`run a command in ${excerpt(folder.text)}, a folder that is known only when it runs`);
    return {};
  }
  const launch = { cwd: folder && prediction.disk.resolve(call.cwd, folder.text) };
  const steps = () => (words.length > 1 ? call.run(words, launch) : call.script(joined(words), launch));
  return { stdout: unresolved('', originsOf((await prediction.maybe(steps)).stdout)) };
}

/** Text is taken for a shell's input. Keys alone run nothing new, unless they bring back an earlier command. */
async function type(call: ProgramCall, args: readonly Data[]): Promise<ProgramResult> {
  const { prediction } = call;
  const options = new Options(args, { valued: '-t -c -N', stopAtOperand: true });
  // Those are the commands of the mode in which text is copied, some of which pipe it into a program.
  if (options.has('-X') && !options.operands.some(({ text }) => text.includes('pipe'))) return {};
  if (options.has('-X -H -K')) prediction.unknown(`send keys with ${call.name} in a form that Writ does not follow`);

  const typed: Data[] = [];
  let hasText = false;
  for (const word of options.operands) {
    const key = options.has('-l') ? '' : word.text;
    if (ENDS_LINE.test(key)) {
      typed.push(literal('\n'));
      hasText = false;
    } else if (KEY.test(key)) {
      if (hasText) prediction.unknown(`type a line and change it with the key ${excerpt(key)}`);
      else if (RECALLS.test(key)) reportRecall(call, key);
    } else {
      typed.push(/^Space$/i.test(key) ? literal(' ') : word);
      hasText = true;
    }
  }
  // The terminal may be in any folder.
  const { stdout } = await prediction.maybe(() => call.script(joined([literal('cd "$FOLDER"\n'), ...typed])));
  return { stdout: unresolved('', originsOf(stdout)) };
}

function reportRecall({ prediction, name }: ProgramCall, key: string): void {
  prediction.report({
    kind: 'code.run',
    summary: `press ${excerpt(key)} in a terminal, which may bring back an earlier command`,
    target: name,
    verb: `send-keys ${key}`,
    unfamiliar: true,
  });
}
