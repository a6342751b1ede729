// Which simple commands of a command line can do their job in a sandbox, and what each needs there.
import type { Writes } from '../../catalog/runs-later';
import type { CommandLine, WrittenCommand } from '../../model/command-line';
import type { Effect, Need } from '../../model/effect';
import { isOpened } from '../../sandbox/confine/openings';
import type { Allowance } from '../../sandbox/confine/permit-writer';
import { type Server, serverOf } from '../../sandbox/confine/registries';

/** A file in the `bin` of a Python environment that lies below the working folder. */
const IN_ENVIRONMENT = /^(?![/~]|.*\.\.\/).+\/bin\/(activate|pip3?|python[\d.]*)$/;

/** A simple command that gets the launcher. The shell keeps its pipes, redirections, variables and folder to itself. */
export interface Part {
  command: WrittenCommand;
  /** Where the launcher goes. */
  at: number;
  effects: Effect[];
  allowance: Allowance;
}

/** Finds the simple commands that run code, and need nothing that a sandbox withholds. */
export function partsOf(
  { commands }: CommandLine,
  all: readonly Effect[],
  opened: readonly string[],
  platform: NodeJS.Platform,
): Part[] {
  let activated = false;
  return commands.flatMap((command) => {
    const { known, launchAt: at, span } = command;
    const [name = '', first = ''] = known;
    if (name === 'source' || name === '.') activated ||= IN_ENVIRONMENT.test(first);
    const effects = all.filter((effect) => effect.span?.start === span.start);
    const needs = (need: Need) => effects.some((effect) => effect.needs?.includes(need));
    const fits =
      at !== undefined &&
      !isOpened(known, opened) &&
      effects.some(runsCode) &&
      effects.every(fitsInSandbox) &&
      !needs('machine') &&
      !(platform === 'darwin' && needs('mac-services')) &&
      !(needs('environment') && !activated && !IN_ENVIRONMENT.test(name));
    if (!fits) return [];
    const writes: Writes = needs('formatting') ? 'settings' : needs('manifests') ? 'manifests' : 'code';
    return {
      command,
      at,
      effects,
      allowance: { writes, servers: effects.flatMap((effect) => requestOf(effect) ?? []) },
    };
  });
}

/** An install runs the scripts of what it installs. */
export function runsCode({ kind }: Effect): boolean {
  return kind === 'code.run' || kind === 'package.install';
}

export function withPrefixes(source: string, prefixes: readonly { at: number; prefix: string }[]): string {
  const lastFirst = [...prefixes].sort((a, b) => b.at - a.at);
  return lastFirst.reduce((text, { at, prefix }) => text.slice(0, at) + prefix + text.slice(at), source);
}

function fitsInSandbox(effect: Effect): boolean {
  const { kind, zone, concern } = effect;
  if (concern !== undefined) return false;
  if (kind === 'file.write' || kind === 'file.delete') return zone !== 'elsewhere';
  return runsCode(effect) || kind === 'file.read' || requestOf(effect) !== undefined;
}

function requestOf({ fields, needs }: Effect): Server | undefined {
  const [url, ...others] = fields.filter(({ role }) => role === 'protected');
  return needs?.includes('named-server') && url && others.length === 0 ? serverOf(url.value) : undefined;
}
