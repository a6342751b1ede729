import { LATER_FILES, type LaterFileKind, laterFileKind } from '../../catalog/runs-later';
import { memoized } from '../../model/recent';
import { AGENT_READERS } from './agent-files';
import { EDITOR_READERS } from './editor-files';
import type { FileMeaning, Format } from './format';
import { MANIFEST_READERS } from './manifests';
import { NPM_READERS } from './npm-files';
import { PYTHON_READERS } from './python-files';
import { STARTUP_READERS } from './startup-files';
import { WORKFLOW_READERS } from './workflows';

const READERS: Record<LaterFileKind, Format['read']> = {
  ...NPM_READERS,
  ...PYTHON_READERS,
  ...MANIFEST_READERS,
  ...WORKFLOW_READERS,
  ...AGENT_READERS,
  ...EDITOR_READERS,
  ...STARTUP_READERS,
};

const FORMATS = new Map(
  (Object.keys(LATER_FILES) as LaterFileKind[]).map((kind) => [kind, { ...LATER_FILES[kind], read: READERS[kind] }]),
);

/** Agents come back to the same few files. */
export const formatOf = memoized(findFormat, { most: 500, longest: 500 });

function findFormat(file: string): Format | undefined {
  const kind = laterFileKind(file);
  return kind && FORMATS.get(kind);
}

export function readAs(format: Format, text: string): FileMeaning {
  return format.read(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'));
}
