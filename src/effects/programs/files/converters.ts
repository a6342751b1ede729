import type { Data } from '../../data';
import { protectedField } from '../../finding';
import { Invocation } from '../invocation';
import { remoteUrlIn, shownUrl } from '../network/request';
import { overwriteOutput } from '../outputs';
import type { Program, ProgramCall, ProgramResult, ProgramTable } from '../program';

/** ffmpeg's options that take no value. After any other, the next word is its value. */
const FFMPEG_SWITCH = /^-(y|n|[vasd]n|nostdin|nostats|stats|hide_banner|shortest|re|copyts)$/;

/** Without `-y`, it asks before it overwrites, and takes no answer for no. */
function ffmpegOutputs({ args, stdin }: ProgramCall): Data[] {
  if (!stdin && !args.some(({ text }) => text === '-y')) return [];
  const takesValue = (word?: Data) => word?.text.startsWith('-') && !FFMPEG_SWITCH.test(word.text);
  return args.filter((word, index) => !word.text.startsWith('-') && !takesValue(args[index - 1]));
}

function lastOperand({ args }: ProgramCall): Data[] {
  return args.length > 1 && !/^(identify|mogrify)$/.test(args[0]?.text ?? '') ? args.slice(-1) : [];
}

/** A program that makes new files from others, and names them among its operands. */
function converter(outputsOf: (call: ProgramCall) => Data[]): Program {
  return async (call): Promise<ProgramResult> => {
    for (const output of outputsOf(call)) await overwriteOutput(call, output);
    const use = new Invocation(call);
    const urls = call.args.flatMap(({ text }) => remoteUrlIn(call, text) ?? []);
    const fields = urls.map((url) => protectedField('url', url));
    return use.runsCode(urls[0] ? { fields, concern: { type: 'given-address', about: shownUrl(urls[0]) } } : {});
  };
}

export const CONVERTERS: ProgramTable = {
  ffmpeg: converter(ffmpegOutputs),
  magick: converter(lastOperand),
  convert: converter(lastOperand),
};
