import { memoized } from '../../model/recent';
import { anywhere } from '../paths/anywhere';
import { AGENT_FORMATS } from './agent-files';
import { EDITOR_FORMATS } from './editor-files';
import type { Format, Reading } from './format';
import { MANIFEST_FORMATS } from './manifests';
import { NPM_FORMATS } from './npm-files';
import { PYTHON_FORMATS } from './python-files';
import { STARTUP_FORMATS } from './startup-files';
import { WORKFLOW_FORMATS } from './workflows';

/** The first that matches a path counts. */
const FORMATS: readonly Format[] = [
  ...NPM_FORMATS,
  ...PYTHON_FORMATS,
  ...MANIFEST_FORMATS,
  ...WORKFLOW_FORMATS,
  ...AGENT_FORMATS,
  ...EDITOR_FORMATS,
  ...STARTUP_FORMATS,
];

let matchers: { format: Format; matches: (file: string) => boolean }[] | undefined;

/** Agents come back to the same few files. */
export const formatOf = memoized(findFormat, { most: 500, longest: 500 });

function findFormat(file: string): Format | undefined {
  matchers ??= FORMATS.map((format) => ({ format, matches: anywhere(format.files, 'i') }));
  const spelling = file.replaceAll('\\', '/');
  return matchers.find(({ format, matches }) => matches(spelling) && !format.unless?.test(spelling))?.format;
}

export function readAs(format: Format, text: string): Reading {
  return format.read(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'));
}
