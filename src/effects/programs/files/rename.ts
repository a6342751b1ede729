import { excerpt } from '../../../model/text';
import { type Data, literal } from '../../data';
import { Options } from '../options';
import type { Call, Program } from '../program';
import { parseSed, runSed } from './sed-script';

/** Two programs have this name: Perl's takes an expression, and util-linux's an old and a new part of the name. */
export const rename: Program = async (call) => {
  const options = new Options(call.args, { valued: '-e -E' });
  if (options.has('-n --nono --no-act --dry-run -h --help -V --version')) return {};
  const expression = options.value('-e -E') ?? options.operands.find(({ text }, index) => index === 0 && isPerl(text));
  const operands = options.operands.filter((word) => word !== expression);
  const files = expression ? operands : operands.slice(2);
  const overwrites = expression ? options.has('-f --force') : !options.has('-o --no-overwrite -i --interactive');
  if (expression) await call.run([literal('perl'), literal('-e'), expression]);
  call.prediction.inexact('systems differ on rename');
  const names = files.map((file) => (expression ? substituted(file, expression) : replaced(file, operands)));
  if (overwrites && (files.length === 0 || names.includes(undefined)))
    call.prediction.unknown(
      `let rename overwrite files whose names Writ cannot work out from ${excerpt(options.operands[0]?.text ?? '')}`,
    );
  for (const [index, file] of files.entries()) await move(call, file, names[index], overwrites);
  return {};
};

function isPerl(text: string): boolean {
  return /^(s|y|tr)([^\w\s.-]).*(\2|[})])|\$_/s.test(text);
}

/** A plain substitution means to Perl what it does to `sed -E`. */
function substituted(file: Data, expression: Data): string | undefined {
  const isPlain = file.known && expression.known && !/&|\$[a-z{]/i.test(expression.text);
  const commands = isPlain ? parseSed(expression.text.replace(/\$(?=\d)/g, '\\')) : undefined;
  return commands && runSed(commands, `${file.text}\n`, { extended: true })?.slice(0, -1);
}

function replaced(file: Data, [from, to]: readonly Data[]): string | undefined {
  return file.known && from?.known && to?.known ? file.text.replace(from.text, () => to.text) : undefined;
}

async function move(call: Call, file: Data, name: string | undefined, overwrites: boolean): Promise<void> {
  if (name === undefined || name === file.text) return;
  await call.run([...['mv', overwrites ? '-fT' : '-nT', '--'].map((word) => literal(word)), file, literal(name)]);
}
