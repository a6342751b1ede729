import { remember } from '../../model/recent';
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

/** Agents come back to the same few files. */
const known = new Map<string, Format | undefined>();
const MOST_KNOWN = 500;

let matchers: { format: Format; matches: (file: string) => boolean }[] | undefined;

export function formatOf(file: string): Format | undefined {
  if (known.has(file)) return known.get(file);
  matchers ??= FORMATS.map((format) => ({ format, matches: anywhere(format.files, 'i') }));
  const spelling = file.replaceAll('\\', '/');
  const found = matchers.find(({ format, matches }) => matches(spelling) && !format.unless?.test(spelling))?.format;
  remember(known, file, found, MOST_KNOWN);
  return found;
}

export function readAs(format: Format, text: string): Reading {
  return format.read(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'));
}
