// A password has no form of its own, so it is known by where it stands in a command.

import { isDistinctive } from '../../catalog/secret-values';
import { escapeRegExp } from '../../model/text';
import { wordSet } from '../../model/words';

const MASK = '[secret]';

/** A command's words are searched as one text, with NUL between them. */
const GAP = String.raw`[ \t\0]+`;
const VALUE = String.raw`"(?:[^"\\\0]|\\.)*"|'[^'\0]*'|\\"[^"\\\0]*|[^\s\0"'\\;&|]+`;
const SECRET_NAME = [
  'pass(?:word|wd|phrase)|(?<![a-z])pass|(?:ssh|store|key)pass|(?<=[_;])pwd|secret|token|credentials?|[_-]auth|cookie|signature',
  '(?:api|access|secret|private|account|license|subscription)[_-]?key',
].join('|');

/** What stands between a program's name and the password in its words. */
const PASSWORD_OPTIONS = {
  'curl|https?|xh': String.raw`(?:-[a-zA-Z]*[uUa]|--(?:proxy-)?user|--auth)[ \t\0=]*["']?[^\s\0:"']*:(?!//)`,
  'mysql[a-z]*|mariadb[a-z-]*|7z[ar]?|unrar': '-p',
  'sshpass|mongo[a-z]*|login': String.raw`-p[ \t\0]*`,
  '(?:redis|valkey)-cli': `-a${GAP}`,
  'sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub': `-P${GAP}`,
  'ldap[a-z]+': `-w${GAP}`,
  openssl: `-[kK]${GAP}`,
  htpasswd: String.raw`-[a-zA-Z]*b[a-zA-Z]*(?:${GAP}[^\s\0]+){2}${GAP}`,
  'keytool|jarsigner': `-[a-z]*pass${GAP}`,
  smbclient: String.raw`-U[ \t\0]*["']?[^\s\0%]*%`,
  'secret[ \\0]set': `(?:-b|--body)${GAP}`,
};

/** The first group of each is what leads up to a password, and the second is the password. */
const PATTERNS = [
  ...Object.entries(PASSWORD_OPTIONS).map(
    ([program, option]) =>
      new RegExp(String.raw`(\b(?:${program})(?=${GAP})[^\n;&|]{0,500}?[ \t\0]${option})(${VALUE})`, 'g'),
  ),
  ...[
    String.raw`(authorization\\?["']?:[ \t]*\\?["']?(?:[a-z]+ +)?)([^\s\0"'\\]+)`,
    String.raw`((?:${SECRET_NAME})(?:\\?["'])?(?:=|:[ \t]*))(${VALUE})`,
    String.raw`((?:--|\bset${GAP})[^\s\0]{0,80}?(?:${SECRET_NAME}|bearer)${GAP})(?!-)(${VALUE})`,
    String.raw`(\b(?:identified by|password) +)('[^'\0]*')`,
    String.raw`([?&](?:key|sig)=)([\w%+/=-]{16,})`,
    String.raw`(://[^\s\0/:@]*:)([^\s\0/@]+)(?=@)`,
    String.raw`(\b(?:echo|printf)${GAP}(?:(?:-n|["']?%s["']?)${GAP})?)(${VALUE})(?= *\|[^\n;&|]{0,200}(?:--password-stdin|--with-token|sudo -S))`,
  ].map((pattern) => new RegExp(pattern, 'gi')),
];

/** A variable or a substitution only points at a password, and may be code that a person must see. */
const POINTS_ELSEWHERE = /^\\?["']?(?:[$<]|\[secret|[.~]?\/[a-z]+\/|\/\/)|^"?[^']*(?:\$\(|`)/;

/** The parts of a decision that can quote its command. A password must not spoil a kind, an id or a path. */
const QUOTING_KEYS = wordSet('command summary message value name url target verb about details gaps basis operands');

/** "The password for staging is hunter2", "log in with password hunter2". */
const IN_PROSE = new RegExp(
  String.raw`(\b(?:${SECRET_NAME}|pw|pwd|creds|passwort|(?:api|access) key)(?:'s)?\b(?:(?: [\w.@-]{1,60}){0,4}? (?:is|are|was|to)| ?=)?:? +(?:[\w.@-]{1,60} / )?)(${VALUE})`,
  'gi',
);
/** After a space in a sentence, this is the next word, a number, or a name in code. A prohibition may need it. */
const WORD_OR_NAME = /^[(\uE000]*(?:\p{L}+(?:[-'’_./]\p{L}+)*\/?|\d{1,4}|[^\p{L}\d]+)[()\uE000.,:!?]*$/u;
const TICK = '\uE000';

/** Masks the passwords in a command's text, and adds them to `found`. */
export function maskPasswords(text: string, found = new Set<string>()): string {
  return maskedBy(PATTERNS, text, found, () => false);
}

/** Masks the passwords in what a person or an agent wrote: sentences, which may hold commands. */
export function maskTypedPasswords(text: string): string {
  const found = new Set<string>();
  const isWord = (lead: string, value: string) => /\s$/.test(lead) && WORD_OR_NAME.test(value);
  // Here a backtick marks code, and runs nothing.
  const masked = maskedBy([...PATTERNS, IN_PROSE], text.replaceAll('`', TICK), found, isWord);
  return maskRepeats(masked, found).replaceAll(TICK, '`');
}

function maskedBy(
  patterns: readonly RegExp[],
  text: string,
  found: Set<string>,
  isSpared: (lead: string, value: string) => boolean,
): string {
  const mask = (whole: string, lead: string, value: string) => {
    const password = value.replace(/^\\?["']|["']$|^\uE000|\uE000\S*$|[.,]$/g, '');
    if (password === '' || POINTS_ELSEWHERE.test(value) || isSpared(lead, value)) return whole;
    found.add(password);
    return lead + value.replace(password, MASK);
  };
  return patterns.reduce((masked, pattern) => masked.replace(pattern, mask), text);
}

/** Masks these passwords wherever they stand, but for those that could be any word. */
export function maskRepeats(text: string, passwords: ReadonlySet<string>): string {
  return [...passwords].filter(isDistinctive).reduce((masked, password) => masked.replaceAll(password, MASK), text);
}

/** What a decision stores of a command, with that command's passwords masked. */
export function withoutPasswords<Value>(value: Value, commands: readonly string[]): Value {
  const found = new Set<string>();
  for (const command of commands) maskPasswords(command, found);
  if (found.size === 0) return value;
  const mask = (text: string) => maskRepeats(maskPasswords(text), found);
  const asWords = new RegExp(`(?<!\\S)(?:${[...found].map(escapeRegExp).join('|')})(?![\\w/-])`, 'g');
  return JSON.parse(JSON.stringify(value), (key, part) => {
    if (key === 'commands') return part.map((words: string[]) => mask(words.join('\0')).split('\0'));
    if (!QUOTING_KEYS.has(key)) return part;
    // A summary or a verb may take any word of the command for a subcommand.
    const maskAll = (text: string) => (key === 'command' ? mask(text) : mask(text).replace(asWords, MASK));
    return Array.isArray(part) ? part.map(maskAll) : maskAll(part);
  });
}
