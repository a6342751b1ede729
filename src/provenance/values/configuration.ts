import path from 'node:path';
import type { Analysis, Effect } from '../../model/effect';
import type { Field } from '../../model/field';
import { readText, textAfter } from '../scope';
import { type Grounds, isOutside } from './claim';
import { mentions } from './tokens';

const LINK = /\bhttps?:\/\/[^\s"'`<>()|\\]*[\w/]/g;
const FETCHED_PACKAGE =
  /\b(?:npx|bunx|uvx|dlx|npm i|(?:npm|pip3?|pipx|cargo|gem) install)(?: +-[\w-]+)* +(@?\w[\w./-]*)/g;

/**
 * The links and packages from outside text that are new in a workflow, a hook or a script.
 * A request to change such a file does not let an issue choose what it will fetch.
 */
export function valuesWrittenInto(effect: Effect, analysis: Analysis, { workspace, search }: Grounds): Field[] {
  const { kind, path: file } = effect;
  if (kind !== 'config.change' || file === undefined) return [];
  const ofFile = analysis.effects.filter((other) => other.path === file);
  if (ofFile.find((other) => other.kind === kind) !== effect) return [];

  const text = textAfter(analysis, workspace, file) ?? '';
  const judged = ofFile.flatMap(({ fields }) => fields.map(({ value }) => value));
  const known = [file, path.join(workspace.root, 'package.json')].map((old) => readText(workspace, old) ?? '');
  const packages = [...text.matchAll(FETCHED_PACKAGE)]
    .map(([, name = '']) => name)
    .filter((name) => !workspace.entry(path.join(workspace.root, 'node_modules/.bin', name)));
  const fields = (name: string, type: Field['type'], values: string[]) =>
    [...new Set(values)].map((value): Field => ({ name, type, value, role: 'protected' }));
  return [...fields('link', 'url', text.match(LINK) ?? []), ...fields('package', 'package', packages)].filter(
    (field) =>
      !judged.includes(field.value) && !known.some((old) => mentions(old, field)) && search.first(field, isOutside),
  );
}
