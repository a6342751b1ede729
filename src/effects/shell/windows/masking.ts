/** Comments and strings, in which nothing is masked, or else a bare word with what is stuck to its end. */
const TOKEN =
  /<#.*?#>|(?<![^\s;])#[^\n]*|@'\r?\n.*?\n'@|@"\r?\n.*?\n"@|'(?:''|[^'])*'|"(?:`.|""|[^"`])*"|[\d*]?>&\d|(?:`[^\n]|@\{[\w-]+\}|[^\s;|&(){}'"`])+/gs;

/** Words that are fine for PowerShell as arguments or command names, and that the grammar rejects or misreads. */
const TROUBLESOME = [
  /^--(?!\$)/, // --flag=value, and -- alone
  /^-\w*[=./\\]|^-\d+[a-z]|^-[a-z]\d+$/i, // -Dname=value, -I./include, -U3
  /^\.{1,2}[\\/]/, // .\script.ps1
  /^\$[\w:]+[\\/]/, // $folder\name
  /^@[\w-]+\//, // @scope/package
  /@\{[\w-]+\}/, // git's @{u}
  /^[a-z][\w.-]*[,\\/=:%]|^[\\/~][^\s]|^\d+[a-z]\w*[\d.]/i, // a,b and C:\name
];

/** The grammar knows no redirection after a value, so `'text' > file` is spelled as the pipeline that it stands for. */
export function withOutFile(source: string): string {
  return source.replace(TOKEN, (word, offset: number) => {
    const afterValue = /(['")@]|\$\w+) *$/.test(source.slice(Math.max(offset - 40, 0), offset));
    return afterValue ? word.replace(/^>(>?)(?!&)/, (_, twice) => `| Out-File ${twice ? '-Append ' : ''}`) : word;
  });
}

/**
 * The source with such words blanked out by letters, at the same offsets. The grammar then gives the structure,
 * and words are read from the original.
 */
export function masked(source: string): string {
  return source.replace(TOKEN, (word, offset: number) => {
    if (/^(<#|#|@?['"])/.test(word)) return word;
    const before = source[offset - 1] ?? ' ';
    const next = source[offset + word.length] ?? ' ';
    if (word.includes('>')) return /['"]/.test(next) ? `${'x'.repeat(word.length - 1)} ` : 'x'.repeat(word.length);
    if (word === '-' && /^ *([;|&\n]|$)/.test(source.slice(offset + 1, offset + 20))) return 'x';
    const inHash = /^\w+=/.test(word) && /(@\{|;)\s*$/.test(source.slice(Math.max(offset - 20, 0), offset));
    const follows = /['")]/.test(before) && /^[\\/]/.test(word);
    if (follows) return ` ${'x'.repeat(word.length - 1)}`;
    const leads = /['"]/.test(next) && /^[-\w]/.test(word);
    if (inHash || !/[\s;|&({]/.test(before) || (!leads && !TROUBLESOME.some((pattern) => pattern.test(word))))
      return word.replace(/\d[KMGT]B\b/g, (size) => size.toLowerCase());
    if (word.endsWith('$') && next === '(') return `${'x'.repeat(word.length - 2)} $`;
    return leads ? `${'x'.repeat(word.length - 1)} ` : 'x'.repeat(word.length);
  });
}
