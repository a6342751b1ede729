// Signs that a program, and not a person, wrote a file.
import { names } from './globs';

const FORMATTERS = new Set(
  names(`prettier biome eslint oxlint stylelint dprint standard lint-staged pre-commit black isort ruff autopep8 yapf
  gofmt goimports gofumpt rustfmt clang-format swiftformat ktlint rubocop php-cs-fixer shfmt stylua taplo sqlfluff`),
);
/** A task, subcommand, script or option: `npm run format:js`, `cargo fmt`, `node scripts/format.js`, `--fix`. */
const FORMATTING_WORD = /(^|[-/:])((re)?format|fmt|fix|prettify)($|[-.:])/i;

export function isFormatterCommand(words: readonly string[]): boolean {
  return words.some((word) => FORMATTERS.has(word.replace(/.*[/\\]/, '')) || FORMATTING_WORD.test(word));
}

/** How generators ask people to keep out of a file, in its first lines. */
export const GENERATED_HEADER =
  /@generated|\b(auto-?)?generated\b.*\b(do not|don't) (edit|modify)|\bauto-?generated (file|by)/is;

/** The drafts and backups that editors make and remove as they save. */
export const EDITORS_DRAFT =
  /(~|#|\.sw[a-p]|-swp|\.tmp(\.\S*)?|___|\.lock|[/\\](4913|(\.#|~\$|\.goutputstream-)[^/\\]*))$/;

/** What lies beside a file that is open or being saved in Vim, nano, Emacs, Kate, a JetBrains IDE or an office program. */
export function editorsMarksOf(name: string): string[] {
  return names('.@.swp .#@ #@# .@.kate-swp @___jb_tmp___ .~lock.@# ~$@').map((mark) => mark.replace('@', () => name));
}

/** Files in which programs keep records. */
export const DATA_FILE = /\.(json|jsonl|ndjson|csv|tsv|db|sqlite3?|(db|sqlite3?)-(wal|shm|journal))$/i;

/** Only a test runner writes these. */
export const TEST_SNAPSHOT = /\.(snap|ambr|golden)$/;

/** For `git grep`. */
export const SOURCE_FILES = names('js cjs mjs ts cts mts py rb go rs php java').map((ending) => `*.${ending}`);

/** A call that writes a file or opens a database, and one that only reads. */
export const WRITING_CALL =
  /\b(\w*write\w*|append_?file\w*|save\w*|dump|to_(csv|json)|create|connect|database(sync)?)\s*\(|\bopen\(.*['"][wax]b?\+?['"]/i;
export const READING_CALL =
  /\b(read\w*|require|load)\([^)]*\)|\bopen\((?![^)]*['"][wax]b?\+?['"])[^,()]*(,[^()]*)?\)/gi;
