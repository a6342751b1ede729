// What a file's name says that it is. Names are relative to the project's top, with slashes.

const SOURCE =
  /\.([cm]?[jt]sx?|vue|svelte|astro|py|go|rs|rb|php|java|kt|scala|groovy|cs|fs|swift|dart|[ch](c|pp|xx)?|mm?|exs?|erl|lua|pl|r|zig|hs|clj)$/i;
const TEST_NAME =
  /[._-](test|spec|e2e|cy)s?\.\w+$|(^|\/)(test_[^/]*|conftest|tests?)\.\w+$|[a-z\d](Tests?|Spec|IT)\.\w+$/;
const TEST_FOLDER = /(^|\/)(_*tests?_*|specs?|e2e|cypress|[^/]+\.tests?)\//i;
const FIXTURE_FOLDER = /(^|\/)(_*(fixtures?|mocks|snapshots)_*|test[-_]?data|cassettes)\//i;
const TEST_DATA = /\.(json|html?|xml|snap|golden|feature)$/i;
const PROSE =
  /\.(mdx?|markdown|txt|rst|adoc|org|tex|csv|tsv|log)$|(^|\/)(readme|changelog|changes|licen[cs]e|notice|authors|todo|notes)$/i;
/** Builds and installers read these, whatever their ending says. */
const NO_PROSE =
  /(cmakelists|conanfile|requirements|constraints|packages|deps|apt|runtime)[^/]*\.txt$|requirements\/.*\.txt$/i;

/** Code in a general-purpose language, as opposed to settings, build files and shell scripts. */
export function isSource(name: string): boolean {
  return SOURCE.test(name);
}

export function isTest(name: string): boolean {
  return isSource(name) && (TEST_NAME.test(name) || TEST_FOLDER.test(name));
}

/** A compose file or a script beside the tests is none. */
export function isFixture(name: string): boolean {
  return FIXTURE_FOLDER.test(name) || (TEST_FOLDER.test(name) && TEST_DATA.test(name));
}

/** Notes, manuals and tables, which people read and nothing runs. */
export function isProse(name: string): boolean {
  return PROSE.test(name) && !NO_PROSE.test(name);
}

/** What nothing runs as code: prose, pictures, data and the output of tools. */
export function isInert(name: string): boolean {
  return (
    isProse(name) || /\.(png|jpe?g|gif|svg|ico|webp|pdf|jsonl|out|snap|diff|patch|db|sqlite3?|pid|lcov)$/i.test(name)
  );
}
