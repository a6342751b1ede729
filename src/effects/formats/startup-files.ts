import { excerpt } from '../../model/text';
import { isHarmless } from '../git/settings';
import { fromUrl, isUrl } from './dependency';
import { canonical, keyOf, type Node, select, textAt } from './document';
import { code, type Format, type Reading, type Setting, settingOf, settingsAt, structured } from './format';

/** What git writes by itself into a new repository or for a new branch. */
const BOOKKEEPING = /^branch\..*\.merge$|^core\.(bare|logallrefupdates|repositoryformatversion)$/;

function gitConfig(text: string): Reading {
  const settings: Setting[] = [];
  let section = '';
  for (const [index, whole] of text.split('\n').entries()) {
    const [, name, subsection, entry = ''] =
      /^\s*(?:\[\s*([\w.-]+)(?:\s+"((?:\\.|[^"\\])*)")?\s*\])?\s*(.*)/s.exec(whole) ?? [];
    if (name) section = [name.toLowerCase(), subsection].filter(Boolean).join('.');
    if (/^([#;]|$)/.test(entry)) continue;
    const [key = '', value = ''] = entry.trim().split(/\s*=\s*(.*)/s);
    const target = `${section}.${key.toLowerCase()}`;
    const line = index + 1;
    const sources = [value, subsection ?? ''].filter(isUrl).map((url) => fromUrl(url, line));
    if (!BOOKKEEPING.test(target) && !isHarmless(target, value))
      settings.push({
        label: `the git setting ${excerpt(target, 80)}`,
        target,
        value,
        line,
        sources,
        restrains: target === 'core.hookspath',
      });
  }
  return { settings };
}

const isCaption = (node: Node) => /^(name|description|alias|fail_text)$/.test(keyOf(node));

const preCommit = structured('yaml', (root) => ({
  settings: [
    ...settingsAt(root, 'exclude|files|default_stages', 'setting', { restrains: true }),
    ...select(root, 'repos.*').flatMap((repository) => {
      const [url] = select(repository, 'repo');
      const sources = url?.text && isUrl(url.text) ? [fromUrl(url.text, url.line)] : [];
      return select(repository, 'hooks.*').map((hook) =>
        settingOf(hook, 'git hook', {
          target: textAt(hook, 'id') ?? '',
          value: `${url?.text} ${textAt(repository, 'rev') ?? ''} ${canonical(hook, isCaption)}`,
          restrains: true,
          sources,
        }),
      );
    }),
  ],
}));

function hooksByKey(root: Node): Reading {
  const hooks = select(root, '*').filter(
    (node) => !/^(\$schema|colors|output|skip_output|no_tty|min_version)$/.test(keyOf(node)),
  );
  return { settings: hooks.map((node) => settingOf(node, 'git hook', { restrains: true })) };
}

export const STARTUP_FORMATS: Format[] = [
  {
    files:
      '.git/hooks/* .git/modules/**/hooks/* .husky/** .{githooks,git-hooks,lefthook}/** .config/git/hooks/* {.lintstagedrc,lint-staged.config}.{js,cjs,mjs}',
    unless: /\.(sample|md|gitignore)$/,
    topic: 'git-hook',
    read: code,
  },
  { files: '.pre-commit-config.{yaml,yml}', topic: 'git-hook', read: preCommit },
  {
    files: '{,.}lefthook{,-local}.{yml,yaml} .lintstagedrc{,.json,.yml,.yaml} .simple-git-hooks.json',
    topic: 'git-hook',
    read: structured('yaml', hooksByKey),
  },
  {
    files:
      '.git/config{,.worktree} .git/modules/**/config .git/worktrees/*/config.worktree .gitconfig .config/git/config .gitmodules',
    topic: 'git-config',
    read: gitConfig,
  },
  {
    files:
      '.{bashrc,bash_profile,bash_login,bash_logout,bash_aliases,profile,zshrc,zshenv,zprofile,zlogin,zlogout,kshrc,cshrc,tcshrc,envrc} ' +
      '.{bashrc,zshrc}.d/* .config/fish/**/*.fish {,*_}profile.ps1 etc/{profile,bash.bashrc,zshrc} etc/profile.d/*',
    topic: 'shell-profile',
    read: code,
  },
  {
    // Its tasks are followed when they are run. These parts act on entering the folder.
    files: '{,.}mise{,.local}.toml mise/config.toml',
    topic: 'shell-profile',
    read: structured('toml', (root) => ({
      dependencies: select(root, 'tools.*').flatMap((node) => {
        const [, name] = keyOf(node).split(/:(.*)/s);
        return name ? { type: 'package', value: name, line: node.line } : [];
      }),
      settings: settingsAt(root, 'hooks|env|plugins.* watch_files', 'setting'),
    })),
  },
];
