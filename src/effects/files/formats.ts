import picomatch from 'picomatch';
import type { Format, Reading } from './format';
import { NPM_FORMATS } from './npm-files';
import { PYTHON_FORMATS } from './python-files';

/** The first that matches a path counts. */
const FORMATS: readonly Format[] = [...NPM_FORMATS, ...PYTHON_FORMATS];

let matchers: { format: Format; matches: (file: string) => boolean }[] | undefined;

export function formatOf(file: string): Format | undefined {
  matchers ??= FORMATS.map((format) => ({
    format,
    matches: picomatch(
      format.files.split(' ').map((glob) => `**/${glob}`),
      { dot: true, flags: 'is' },
    ),
  }));
  const spelling = file.replaceAll('\\', '/');
  return matchers.find(({ matches }) => matches(spelling))?.format;
}

export function readAs(format: Format, text: string): Reading {
  return format.read(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'));
}
