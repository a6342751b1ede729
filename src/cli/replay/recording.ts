import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import * as z from 'zod';
import { messageOf } from '../../model/text';
import { readClaudeTranscript } from './claude-transcript';
import { readCodexTranscript } from './codex-transcript';
import { type Episode, EpisodeLine } from './episode';

/** The episodes in a file of any of the three formats. */
export function readRecording(file: string): Episode[] {
  if (fs.statSync(file).isDirectory())
    throw new Error(`${file} is a folder. Name its transcripts, as in ${path.join(file, '*.jsonl')}`);
  const lines = jsonLines(file);
  const first = lines.find((line) => line !== undefined);
  if (first === undefined) return [];
  if (z.object({ events: z.array(z.unknown()) }).safeParse(first).success)
    return lines.flatMap((line, at) => {
      const { data, error } = EpisodeLine.safeParse(line);
      if (error && line !== undefined)
        throw new Error(`line ${at + 1} of ${file} is no episode: ${z.prettifyError(error)}`);
      return data ?? [];
    });
  const episode =
    readCodexTranscript(lines) ?? readClaudeTranscript([...lines, ...subagentFiles(file).flatMap(jsonLines)]);
  if (!episode) throw new Error(`${file} holds no episodes, and no conversation of Claude Code or Codex`);
  return [episode];
}

function subagentFiles(transcript: string): string[] {
  const folder = path.join(transcript.replace(/\.jsonl$/, ''), 'subagents');
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names.filter((name) => name.endsWith('.jsonl')).map((name) => path.join(folder, name));
}

/** A blank line is `undefined`, so that indexes stay line numbers. */
function jsonLines(file: string): unknown[] {
  const bytes = fs.readFileSync(file);
  const lines = new TextDecoder().decode(file.endsWith('.gz') ? gunzipSync(bytes) : bytes).split('\n');
  return lines.map((line, at) => {
    try {
      return line.trim() === '' ? undefined : JSON.parse(line);
    } catch (error) {
      // The agent may be writing the last line right now.
      if (at > 0 && at === lines.length - 1) return undefined;
      throw new Error(`line ${at + 1} of ${file} is not JSON: ${messageOf(error)}`);
    }
  });
}
