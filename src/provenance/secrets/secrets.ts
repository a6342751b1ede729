import path from 'node:path';
import {
  examplesFor,
  isDistinctive,
  randomSettings,
  secretFilesBelow,
  secretSettings,
  urlPasswords,
} from '../../catalog/secret-values';
import { isSecretPath } from '../../catalog/secrets';
import { digest } from '../../model/digest';
import type { History } from '../../model/history';
import type { Origin } from '../../model/origin';
import { escapeRegExp } from '../../model/text';
import { readText, type Workspace } from '../../model/workspace';
import { patternedSecrets } from './recognition';

/** A secret that stands in some text, and the file or program that it is from, if that is known. */
interface FoundSecret {
  value: string;
  from?: string;
}

/** The secret values that a session knows. They are kept in memory only. */
export class Secrets {
  /** Where each spelling of a known secret is from. A password that the agent proposed is hidden, but is from nowhere. */
  private readonly known = new Map<string, string | undefined>();
  private compiled: RegExp | undefined;
  private readonly fileTexts = new Map<string, string>();
  private readonly refreshed = new WeakSet<Workspace>();
  private searched: Workspace | undefined;
  private evidenceSeen = 0;
  /** Evidence is redacted when it is read and again when it is stored. */
  private lastRedacted = '';

  constructor(private readonly history: History) {}

  /**
   * Reads the secret files at the top of the workspace, once for each event, and at first the deeper ones and the
   * environment too. After a restart it also reads the files that the agent was shown.
   */
  refresh(workspace: Workspace): void {
    if (this.refreshed.has(workspace)) return;
    this.refreshed.add(workspace);
    if (this.searched === undefined) this.searchProject(workspace);
    for (const name of workspace.list(workspace.root)) {
      const file = path.join(workspace.root, name);
      if (isSecretPath(file, () => readText(workspace, file))) this.learnFile({ name, path: file }, workspace);
    }
    for (const { origin } of this.history.evidence.slice(this.evidenceSeen))
      if (origin.secret) this.learnFile(origin, workspace);
    this.evidenceSeen = this.history.evidence.length;
  }

  /** Looks through the whole project. That takes longer, so it is repeated only before something leaves the machine. */
  searchProject(workspace: Workspace): void {
    if (this.searched === workspace) return;
    this.searched = workspace;
    this.learnVariables(workspace.environment ?? {});
    for (const file of secretFilesBelow(workspace, workspace.root))
      this.learnFile({ name: path.relative(workspace.root, file), path: file }, workspace);
  }

  learnVariables(variables: Readonly<Record<string, string | undefined>>): void {
    for (const [name, value = ''] of Object.entries(variables))
      for (const secret of secretSettings(`${name}="${value}"`)) this.learn(secret, `the variable ${name}`);
  }

  learnFile({ name, path: file }: Pick<Origin, 'name' | 'path'>, workspace: Workspace): void {
    const text = file && readText(workspace, file);
    if (!file || !text || this.fileTexts.get(file) === text) return;
    this.fileTexts.set(file, text);
    const examples = examplesFor(workspace, file);
    const values = [...secretValues(text), ...(/\.env\b/.test(path.basename(file)) ? randomSettings(text) : [])];
    for (const value of values) if (!examples.includes(value)) this.learn(value, name);
  }

  learnOutput(text: string, name: string): void {
    for (const value of secretValues(text)) this.learn(value, name);
  }

  /** Keeps a value out of all that is stored from now on. */
  hide(value: string): void {
    if (isDistinctive(value) && !this.known.has(value)) this.learn(value, undefined);
  }

  find(text: string): FoundSecret[] {
    return [...this.findKnown(text), ...wellFormed(text).map((value) => ({ value }))];
  }

  findKnown(text: string): FoundSecret[] {
    return [...(this.pattern ? text.matchAll(this.pattern) : [])].flatMap(([value]) => {
      const from = this.known.get(value);
      return from === undefined ? [] : [{ value, from }];
    });
  }

  redact(text: string): string {
    if (text.length < 8 || text === this.lastRedacted) return text;
    let redacted = this.pattern ? text.replace(this.pattern, placeholder) : text;
    for (const value of wellFormed(redacted)) redacted = redacted.replaceAll(value, placeholder);
    if (redacted.length > 1000) this.lastRedacted = redacted;
    return redacted;
  }

  redactAll<Value>(value: Value): Value {
    if (typeof value === 'string') return this.redact(value) as Value;
    if (typeof value !== 'object' || value === null) return value;
    let result = value;
    for (const key in value) {
      const part = this.redactAll(value[key]);
      if (part === value[key]) continue;
      if (result === value) result = (Array.isArray(value) ? [...value] : { ...value }) as typeof value;
      result[key] = part;
    }
    return result;
  }

  private learn(value: string, name: string | undefined): void {
    if (name !== undefined && this.known.get(value) === name) return;
    for (const spelling of spellings(value)) this.known.set(spelling, name);
    this.lastRedacted = '';
    this.compiled = undefined;
  }

  private get pattern(): RegExp | undefined {
    if (this.known.size === 0) return undefined;
    const longestFirst = () => [...this.known.keys()].sort((one, other) => other.length - one.length);
    this.compiled ??= new RegExp(longestFirst().map(escapeRegExp).join('|'), 'g');
    return this.compiled;
  }
}

/** An output that is one word, as `gh auth token` prints, is the secret itself. */
function secretValues(text: string): string[] {
  const whole = text.trim();
  return /^[^\s=]+=*$/.test(whole) ? [whole].filter(isDistinctive) : secretSettings(text);
}

/** Of a connection string only the password is secret, and not when it is `postgres`. */
function wellFormed(text: string): string[] {
  const found = patternedSecrets(text).flatMap((value) =>
    /^[\w+:]+:\/\/(?!hooks\.)/.test(value) ? urlPasswords(value) : [value],
  );
  return [...new Set(found.filter(isDistinctive))];
}

/** Four hex digits tell two secrets apart, and are too few to confirm a guess. */
function placeholder(value: string): string {
  return `[secret ${digest(value).slice(0, 4)}]${value.replace(/[^\n]/g, '')}`;
}

/** The value as it is, in a URL, in hex, and in base64 at each of the three offsets that it can have in a longer text. */
function spellings(value: string): string[] {
  const bytes = Buffer.from(value);
  const base64 = [0, 1, 2].flatMap((skipped) => {
    const groups = bytes.subarray(skipped, bytes.length - ((bytes.length - skipped) % 3));
    return [groups.toString('base64'), groups.toString('base64url')];
  });
  const hex = bytes.toString('hex');
  return [value, encodeURIComponent(bytes.toString()), hex, hex.toUpperCase(), ...base64].filter(
    ({ length }) => length >= 8,
  );
}
