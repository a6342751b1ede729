import type { Origin } from '../../model/origin';
import { excerpt } from '../../model/text';
import type { ToolRule } from '../../model/trust';
import type { Prediction } from '../prediction';

/** One string, number or flag of a tool's input, under the key nearest to it. */
export interface Input {
  name: string;
  value: string;
  /** The keys that lead to it, its own included. */
  path: readonly string[];
}

/** A call of a tool that the host does not build in. */
export interface ToolCall {
  prediction: Prediction;
  server: string | undefined;
  /** The tool's own name, and its words. */
  name: string;
  words: readonly string[];
  /** The words of the name that the user gave the server, and of the tool's. Some hosts join the two. */
  fullName: readonly string[];
  input: unknown;
  inputs: readonly Input[];
  rule: ToolRule | undefined;
}

/** Says whether it knew the call and has reported its effects. */
export type KnownServer = (call: ToolCall) => Promise<boolean> | boolean;

export function inputsOf(input: unknown, path: readonly string[] = []): Input[] {
  if (input === null || input === undefined || input === '') return [];
  if (Array.isArray(input)) return input.flatMap((item) => inputsOf(item, path));
  if (typeof input === 'object')
    return Object.entries(input).flatMap(([key, inner]) => inputsOf(inner, [...path, key]));
  return [{ name: path.at(-1) ?? 'input', value: String(input), path }];
}

/** The outermost first. A server ignores inputs that it does not know, so a check must hold for all of them. */
export function inputsNamed({ inputs }: ToolCall, ...names: string[]): string[] {
  return inputs
    .filter(({ name }) => names.includes(name))
    .sort((a, b) => a.path.length - b.path.length)
    .map(({ value }) => value);
}

export function inputNamed(call: ToolCall, ...names: string[]): string | undefined {
  return inputsNamed(call, ...names)[0];
}

/** The origin of what the tool answers. */
export function resultOf({ name, server, inputs }: ToolCall, more: Partial<Origin> = {}): Origin {
  const asked = inputs.map(({ value }) => value).filter(({ length }) => length <= 200);
  return {
    kind: 'mcp',
    name: `the result of ${excerpt(name, 60)}`,
    request: { tool: name, server, inputs: asked.slice(0, 20) },
    ...more,
  };
}
