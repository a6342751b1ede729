import { excerpt } from '../../model/text';
import { canonical, type DocumentNode, keyOf, leavesOf, select, textAt } from './document';
import { code, type FileSetting, settingOf, settingsAt, structured } from './format';

/** Settings of how things look, whatever words their names hold. */
const APPEARANCE =
  /^(editor|diffEditor|workbench|window|explorer|search|files|breadcrumbs|emmet|cSpell)\.|font|colou?r|cursor(Style|Blinking)|scrollback/i;
const FOR_AGENTS = /^(chat|github\.copilot|claude[\w-]*|chatgpt|codex|gemini\w*|cursor|cline|mcp)\./i;
/** Settings that start a program, or decide what may start or where data goes. */
const POWERFUL =
  /^(terminal|task|security|remote|http|extensions|writ)\.|path\b|command|exec|args\b|env|shell|\bscript|runtime|tsdk|plugin|tool|server|runOnSave|approve|trust|proxy|url\b|endpoint|interpreter|binary|flags\b/i;
/** An extension may run any value that names a file or an address. */
const NAMES_A_PLACE = /[/\\]|\$\{/;

function editorSettings(scope: DocumentNode | undefined): FileSetting[] {
  return select(scope, '*').flatMap((node) => {
    const key = keyOf(node);
    if (key.startsWith('[')) return editorSettings(node);
    const matters = (leaf: DocumentNode) => {
      const name = leaf.path.slice(node.path.length - 1).join('.');
      if (APPEARANCE.test(name.split('.').slice(0, 3).join('.')) && !/profiles|env/.test(name)) return false;
      return FOR_AGENTS.test(name) || POWERFUL.test(name) || NAMES_A_PLACE.test(leaf.text ?? '');
    };
    if (key === '$schema' || !leavesOf(node).some(matters)) return [];
    const restrains = /^(security|task|writ)\./.test(key) || FOR_AGENTS.test(key);
    return settingOf(node, 'setting', { restrains, ...(FOR_AGENTS.test(key) && { topic: 'agent-settings' }) });
  });
}

const TASK_LOOKS =
  /^(label|name|detail|presentation|problemMatcher|group|icon|hide|skipFiles|console|internalConsoleOptions)$/;

function startables(root: DocumentNode, patterns: string, noun: string): FileSetting[] {
  return select(root, patterns).map((node) => {
    const target = textAt(node, 'label|name|id') ?? noun;
    const value = canonical(node, (part) => part.path.length === node.path.length + 1 && TASK_LOOKS.test(keyOf(part)));
    const byItself = textAt(node, 'runOptions.runOn') === 'folderOpen' ? ', which runs when the folder opens,' : '';
    return { label: `the ${noun} "${excerpt(target, 60)}"${byItself}`, slot: noun, target, value, line: node.line };
  });
}

function tasksOf(file: DocumentNode | undefined): FileSetting[] {
  if (!file) return [];
  return [
    ...startables(file, 'tasks.* inputs.*', 'task'),
    ...startables(file, 'configurations.*', 'launch configuration'),
    ...settingsAt(file, 'command|args|options|linux|osx|windows', 'task setting'),
  ];
}

export const EDITOR_READERS = {
  editorSettings: structured('json', (root) => ({ settings: editorSettings(root) })),
  editorTasks: structured('json', (root) => ({ settings: tasksOf(root) })),
  codeWorkspace: structured('json', (root) => ({
    settings: [...editorSettings(root.children.get('settings')), ...select(root, 'tasks|launch').flatMap(tasksOf)],
  })),
  devContainer: structured('json', (root) => ({
    settings: [
      ...select(root, '*')
        .filter(
          (node) => !/^(\$schema|name|forwardPorts|portsAttributes|customizations|hostRequirements)$/.test(keyOf(node)),
        )
        .map((node) => settingOf(node, 'container setting')),
      ...settingsAt(root, 'customizations.vscode.extensions', 'container setting'),
      ...select(root, 'customizations.vscode.settings').flatMap(editorSettings),
    ],
  })),
  editorScripts: code,
};
