// The docker commands that print settings, which may hold secrets.
import path from 'node:path';
import type { Origin } from '../../../model/origin';
import { literal, unresolved } from '../../data';
import { leavesOf, readDocument, select } from '../../formats/document';
import { isSecretName, secretVariable } from '../../shell/environment';
import { searchIn } from '../files/secret-lines';
import type { Invocation } from '../invocation';
import { startedWithoutSecrets } from '../own-processes';
import { type Handler, printsSecret, withOptions } from '../subcommands';

const COMPOSE_FILE = /^(?:docker-)?compose(?:\.override)?\.ya?ml$/;

/** The files that a compose command names, or else those in its folder. */
export function composeFilesOf(use: Invocation): string[] {
  const folder = use.folder('--project-directory');
  const named = use.values('-f --file').map((word) => use.resolve(word));
  if (named.length > 0) return named;
  return use.prediction.disk.list(folder).flatMap((name) => (COMPOSE_FILE.test(name) ? path.join(folder, name) : []));
}

/** `compose config` prints the services with their variables filled in, and with all of each `env_file`. */
export const printsServices: Handler = async (use) => {
  use.report('infra.read');
  if (use.has('-q --quiet --services --volumes --networks --profiles --images --hash --variables')) return {};
  const { prediction } = use;
  const folder = use.folder('--project-directory');
  const texts = await Promise.all(composeFilesOf(use).map((file) => prediction.disk.readText(file)));
  const used = use.has('--no-interpolate')
    ? []
    : [...texts.join('\n').matchAll(/\$\{?(\w+)|^\s*(?:- )?([A-Z_\d]+):?\s*$/gm)].map(([, name, bare]) => name ?? bare);
  const linesOf = (file: string, matches: (line: string) => boolean) =>
    searchIn(
      prediction,
      path.resolve(folder, file),
      { matches, context: 0, globs: [], skipsHidden: false, skipsIgnored: false },
      false,
    );
  const whole = use.has('--no-env-resolution')
    ? []
    : texts.flatMap((text) => select(readDocument('yaml', text ?? '').root, 'services.*.env_file').flatMap(leavesOf));
  const origins: Origin[] = [];
  const exists = (file: string) => prediction.disk.entry(path.resolve(folder, file)) !== undefined;
  for (const file of whole.map(({ text = '' }) => text).filter(exists))
    origins.push(...(await linesOf(file, () => true)));
  const isUsed = (line: string) => use.has('--environment') || used.includes(/^\s*(?:export )?(\w+)/.exec(line)?.[1]);
  for (const file of [use.value('--env-file')?.text ?? '.env'].filter(exists))
    origins.push(...(await linesOf(file, isUsed)));
  const variables = prediction.context.workspace.environment ?? {};
  for (const name of used) if (name && variables[name] && isSecretName(name)) origins.push(secretVariable(name));
  return { stdout: unresolved('', origins) };
};

/** The parts of a container's settings that hold its variables: all of them, its `Config`, and their `Env`. */
const HOLDS_VARIABLES = /\bEnv\b|^json$|(?<![\w)])[.$](?![\w.])|\.(?:Config|Spec|TaskTemplate|ContainerSpec)\b(?!\.)/;

/** A container's settings hold its variables. Those of one that the session started are what the agent spelled out. */
export const inspects: Handler = withOptions('-f --format --type', (use) => {
  use.report('infra.read');
  const format = use.value('-f --format') ?? literal('json');
  const isOther = use.subcommand.includes('image') || /^(image|network|volume)$/.test(use.value('--type')?.text ?? '');
  if (isOther || (format.known && !HOLDS_VARIABLES.test(format.text))) return {};
  return use.operands.every(({ text }) => startedWithoutSecrets(use.prediction, text)) ? {} : printsSecret(use);
});
