// What a command needs beyond the plain sandbox, and whether a sandbox can give it that.

import path from 'node:path';
import type { Effect } from '../../model/effect';
import { wordSet } from '../../model/words';
import { type Destination, destinationOf } from './destinations';
import type { Writes } from './later';

/** They need what a sandbox withholds: a daemon, a desktop, other rights, git's own folder, or a network with no proxy. */
const NEEDS_THE_MACHINE = wordSet(
  'docker docker-compose podman act supabase sudo doas su systemd-run tmux screen pm2 nix nix-shell bazel bazelisk ' +
    'adb emulator code open xdg-open electron gdb strace perf ' +
    'husky lefthook simple-git-hooks lint-staged pre-commit prek changeset lerna ' +
    'gradle gradlew mvn mvnw sbt lein dotnet flutter',
);
/** On macOS these start a sandbox of their own, which cannot lie in another, or talk to the system's services. */
const NEEDS_THE_MAC = wordSet('swift xcodebuild xcrun pod fastlane brew osascript codesign playwright cypress');
/** Their job is to make a project, a release or a setting, or to change tools outside the workspace. */
const SETS_UP = [
  /^(npm|pnpm|yarn|bun|cargo|uv|poetry|pdm) (init|new|create|version|set|config|link|unlink)( |$)/,
  /^(pnpm|poetry|pdm|pipenv|conda|mamba|micromamba) (remove|rm|uninstall|un|env)( |$)/,
  /^(rustup (?!run)|corepack (enable|disable|up)|uv python|(playwright|cypress) install)/,
];
const EDITS_MANIFEST = /^(npm|pnpm|yarn|bun|cargo|uv) (.* )?(pkg|uninstall|remove|rm|un|r)( |$)/;
/** They reformat whatever they find, which may be a file that runs later. */
const REFORMATS = /^((prettier|biome) (.* )?(--write|-w|--fix)|(dprint|taplo) fmt)( |$)/;
const CHANGES_ENVIRONMENT = /^(pip3?|uv pip) (.* )?(install|uninstall|sync)( |$)/;
/** With one of these curl goes to a host that the command does not name, or reads the home folder. */
const STRAYS = /^(-[a-zA-Z]*[LnKx]|--(location|netrc|config|proxy|unix-socket))/;

export interface Needs {
  writes: Writes;
  /** Where its script sends requests. They have been judged with the rest of the command. */
  destinations: Destination[];
}

export interface Circumstances {
  platform: NodeJS.Platform;
  /** Whether this install needs nothing but its registries and the workspace. */
  installFits(effect: Effect): boolean;
  /** The command names a Python environment of the workspace. Otherwise only the agent's shell knows which it uses. */
  inOwnEnvironment: boolean;
}

/** Nothing where a command with these effects runs no code, or cannot do its job in a sandbox. */
export function needsOf(effects: readonly Effect[], circumstances: Circumstances): Needs | undefined {
  const lines = effects.flatMap(({ commands = [] }) => commands.map(lineOf));
  const programs = lines.map((line) => line.split(' ')[0] ?? '');
  const mac = circumstances.platform === 'darwin';
  const fits =
    effects.some(runsCode) &&
    effects.every((effect) => fitsInSandbox(effect, circumstances)) &&
    !programs.some((program) => NEEDS_THE_MACHINE.has(program) || (mac && NEEDS_THE_MAC.has(program))) &&
    !lines.some((line) => SETS_UP.some((form) => form.test(line))) &&
    (circumstances.inOwnEnvironment || !lines.some((line) => CHANGES_ENVIRONMENT.test(line)));
  if (!fits) return undefined;
  const edits = effects.some(({ kind }) => kind === 'package.install') || effects.some(editsManifest);
  return {
    writes: lines.some((line) => REFORMATS.test(line)) ? 'settings' : edits ? 'manifests' : 'code',
    destinations: effects.flatMap((effect) => requestOf(effect) ?? []),
  };
}

/** An install runs the scripts of what it installs. */
export function runsCode({ kind }: Effect): boolean {
  return kind === 'code.run' || kind === 'package.install';
}

/** The plain sandbox, which alone takes the place of the question about suspect code. */
export function isPlain({ writes, destinations }: Needs): boolean {
  return writes === 'code' && destinations.length === 0;
}

export function lineOf([name = '', ...args]: readonly string[]): string {
  return [path.basename(name), ...args].join(' ');
}

/** A task may be called `remove`, or be given that word. */
function editsManifest({ commands = [] }: Effect): boolean {
  const last = commands.at(-1) ?? [];
  return EDITS_MANIFEST.test(lineOf(last)) && !last.some((word) => /^(run|test|exec|--)$/.test(word));
}

function fitsInSandbox(effect: Effect, { installFits }: Circumstances): boolean {
  const { kind, zone, concern } = effect;
  if (concern !== undefined) return false;
  if (kind === 'file.write' || kind === 'file.delete') return zone !== 'elsewhere';
  if (kind === 'package.install') return installFits(effect);
  return kind === 'code.run' || kind === 'file.read' || requestOf(effect) !== undefined;
}

function requestOf({ kind, fields, commands = [] }: Effect): Destination | undefined {
  const [program = '', ...args] = commands.at(-1) ?? [];
  const [url, ...others] = fields.filter(({ role }) => role === 'protected');
  const direct = path.basename(program) === 'curl' && others.length === 0 && !args.some((word) => STRAYS.test(word));
  return direct && url && (kind === 'net.read' || kind === 'net.send') ? destinationOf(url.value) : undefined;
}
