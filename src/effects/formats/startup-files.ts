import { excerpt } from '../../model/text';
import { isHarmless } from '../git/settings';
import { fromUrl, isUrl } from './dependency';
import { canonical, type DocumentNode, keyOf, select, textAt } from './document';
import { code, type FileMeaning, type FileSetting, settingOf, settingsAt, structured } from './format';

/** What git writes by itself into a new repository or for a new branch. */
const BOOKKEEPING = /^branch\..*\.merge$|^core\.(bare|logallrefupdates|repositoryformatversion)$/;

function gitConfig(text: string): FileMeaning {
  const settings: FileSetting[] = [];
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

const isCaption = (node: DocumentNode) => /^(name|description|alias|fail_text)$/.test(keyOf(node));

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

function hooksByKey(root: DocumentNode): FileMeaning {
  const hooks = select(root, '*').filter(
    (node) => !/^(\$schema|colors|output|skip_output|no_tty|min_version)$/.test(keyOf(node)),
  );
  return { settings: hooks.map((node) => settingOf(node, 'git hook', { restrains: true })) };
}

export const STARTUP_READERS = {
  gitHook: code,
  lintStagedScript: code,
  preCommit,
  hookSettings: structured('yaml', hooksByKey),
  gitConfig,
  shellProfile: code,
  // Its tasks are followed when they are run. These parts act on entering the folder.
  mise: structured('toml', (root) => ({
    dependencies: select(root, 'tools.*').flatMap((node) => {
      const [, name] = keyOf(node).split(/:(.*)/s);
      return name ? { type: 'package', value: name, line: node.line } : [];
    }),
    settings: settingsAt(root, 'hooks|env|plugins.* watch_files', 'setting'),
  })),
};
