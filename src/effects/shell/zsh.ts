// An agent's shell is its user's: zsh on a Mac, and no hook says which. So a command is followed as bash, and if that meets
// something which zsh reads in another way, once more as zsh. Both readings count.
import { forEachChild, type SyntaxNode } from 'unbash';
import { fingerprint } from '../../model/digest';
import type { Analysis } from '../../model/effect';
import type { Workspace } from '../../model/workspace';
import { type ParsedBash, parseBash } from './syntax';

/** How a shell reads the things on which bash and zsh differ. */
export interface ShellDialect {
  /** Ask only on meeting one. `isOwnSyntax` says that nobody would write it for bash. */
  isZsh(isOwnSyntax?: boolean): boolean;
}

export const BASH: ShellDialect = { isZsh: () => false };
export const ZSH: ShellDialect = { isZsh: () => true };

/** Follows a command in each shell that may be the agent's. */
export async function inEitherShell(
  { platform, environment }: Workspace,
  follow: (dialect: ShellDialect) => Promise<Analysis>,
): Promise<Analysis> {
  const mayBeZsh = platform === 'darwin' || /zsh[\d.-]*$/.test(environment?.SHELL ?? '');
  let differs = false;
  const asBash = await follow({
    isZsh(isOwnSyntax = false) {
      differs ||= mayBeZsh || isOwnSyntax;
      return false;
    },
  });
  return differs ? either(asBash, await follow(ZSH)) : asBash;
}

function either(bash: Analysis, zsh: Analysis): Analysis {
  const union = <Item>(
    first: readonly Item[],
    second: readonly Item[],
    keyOf: (item: Item) => string = (item) => fingerprint([item]),
  ) => {
    const keys = new Set(first.map(keyOf));
    return [...first, ...second.filter((item) => !keys.has(keyOf(item)))];
  };
  const [changes, others] = [bash, zsh].map(({ delta }) => fingerprint([delta.files, delta.refs]));
  const gaps = union(
    bash.delta.gaps,
    changes === others ? zsh.delta.gaps : ['bash and zsh would change different things'],
  );
  return {
    ...bash,
    effects: union(bash.effects, zsh.effects),
    delta: {
      exact: gaps.length === 0,
      gaps,
      files: union(bash.delta.files, zsh.delta.files, ({ path }) => path),
      refs: union(bash.delta.refs, zsh.delta.refs, ({ repository, name }) => `${repository}\0${name}`),
    },
    writes: changes === others ? bash.writes : undefined,
    contents: new Map([...zsh.contents, ...bash.contents]),
    premises: { ...zsh.premises, ...bash.premises },
    outputs: union(bash.outputs, zsh.outputs),
  };
}

/** Bash takes `>! file` for a write to `!`, `f<1-5>.txt` for two redirections, and `*(e:code:)` for a plain pattern. */
export function parseIn(dialect: ShellDialect, source: string): ParsedBash {
  const parsed = parseBash(source);
  if (!/>&?!|<\d*-\d*>|\*\(/.test(source)) return parsed;
  const marks = new Set<number>();
  let unread: string | undefined;
  const visit = (node: SyntaxNode): void => {
    const target = node.type === 'Redirect' ? node.target : undefined;
    if (target && /(>|>&)!/.test(source.slice(node.pos, target.pos + 1))) marks.add(target.pos);
    if (target && /^<\d*-\d*>/.test(source.slice(target.pos - 1, target.end + 1)))
      unread = 'a range of numbers in a zsh glob';
    if (node.type === 'ExtendedGlob' && /\+\w|e([^\w|)]).*(\1|[\]}>])/s.test(node.pattern))
      unread = 'code in a zsh glob';
    forEachChild(node, visit);
  };
  visit(parsed.script);
  if ((marks.size === 0 && !unread) || !dialect.isZsh(true)) return parsed;
  const plain = parseBash(source.replace(/!/g, (mark, at) => (marks.has(at) ? ' ' : mark)));
  return { ...plain, error: unread ?? plain.error };
}

/** Whether zsh gives a word a meaning that Writ does not work out: `=program`, `$=name`, `^pattern`, `$list[1]`, `$file:h`, `${a:-{b,c}}`, `$empty~`. */
export function isUnreadWord(dialect: ShellDialect, text: string): boolean {
  if (!/[=^$*]/.test(text)) return false;
  const quoting = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs;
  if (/^=[\w.-]+$|\$[=~^]+\w|\*\*\*\//.test(text.replace(quoting, '_'))) return dialect.isZsh(true);
  const active = text.replace(quoting, (part) => (part.startsWith('"') ? part : '_'));
  return /^\^|\$\w+(\[|:[aAceghlPqQrstu&])|\$\{[^{}]*[^${}]\{|^"?\$[^~/]*~(\/|$)/.test(active) && dialect.isZsh();
}
