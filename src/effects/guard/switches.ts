import { isDeepStrictEqual } from 'node:util';
import { type ParseError, parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { leavesOutWrit } from '../../model/hosts';

/** A settings file of an agent, and what in it can turn hooks off. */
export interface SettingsFile {
  /** Tested against the path in lower case, with forward slashes. */
  name: RegExp;
  /** A dotted key, and whether a value of it turns hooks off. */
  switches: Record<string, (value: unknown) => boolean>;
}

const isSet = (value: unknown) => Boolean(value) && !isDeepStrictEqual(value, []) && !isDeepStrictEqual(value, {});
const isFalse = (value: unknown) => value === false;
const holdsFalse = (value: unknown): boolean =>
  isFalse(value) || (typeof value === 'object' && value !== null && Object.values(value).some(holdsFalse));

const EDITOR_SWITCHES = { 'chat.useHooks': isFalse, 'chat.hookFilesLocations': holdsFalse };

const SETTINGS_FILES: readonly SettingsFile[] = [
  {
    name: /\/(\.claude\/settings(\.local)?|managed-settings)\.json$/,
    switches: {
      disableAllHooks: isSet,
      allowManagedHooksOnly: isSet,
      'env.CLAUDE_CODE_SIMPLE': isSet,
      'env.CLAUDE_CONFIG_DIR': isSet,
    },
  },
  {
    name: /\/(\.copilot|\.github\/copilot)\/(settings(\.local)?|config)\.json$|\/\.(copilot|github)\/hooks\/[^/]+\.json$/,
    switches: { disableAllHooks: isSet, disabledHooks: isSet },
  },
  {
    name: /\/\.codex\/[^/]*config\.toml$/,
    switches: {
      'features.hooks': isFalse,
      'features.codex_hooks': isFalse,
      'hooks.state': holdsFalse,
      profiles: profileTurnsHooksOff,
    },
  },
  { name: /\/\.gemini\/settings\.json$/, switches: { 'hooksConfig.enabled': isFalse, 'hooksConfig.disabled': isSet } },
  { name: /\/\.qwen\/settings\.json$/, switches: { disableAllHooks: isSet, 'env.QWEN_CODE_SIMPLE': isSet } },
  { name: /\/\.pi\/(agent\/)?settings\.json$/, switches: { extensions: leavesOutWrit } },
  { name: /\/\.cline\/data\/globalstate\.json$/, switches: { hooksEnabled: isFalse } },
  { name: /\/\.(codex|cursor)\/hooks\.json$/, switches: {} },
  { name: /\/(\.vscode|user|machine|profiles\/[^/]+)\/settings\.json$/, switches: EDITOR_SWITCHES },
  {
    name: /\.code-workspace$/,
    switches: Object.fromEntries(Object.entries(EDITOR_SWITCHES).map(([key, isOff]) => [`settings.${key}`, isOff])),
  },
];

export function settingsFileAt(file: string): SettingsFile | undefined {
  const name = file.replaceAll('\\', '/').toLowerCase();
  return SETTINGS_FILES.find((settings) => settings.name.test(name));
}

/** Nothing where the text is broken. */
export function parseSettings(file: string, text: string): unknown {
  const clean = text.replace(/^\ufeff/, '');
  if (/\.toml$/i.test(file)) {
    try {
      return parseToml(clean);
    } catch {
      return undefined;
    }
  }
  const errors: ParseError[] = [];
  const value = parseJson(clean, errors, { allowTrailingComma: true, allowEmptyContent: true });
  return errors.length > 0 ? undefined : (value ?? {});
}

/** The keys that turn hooks off after a change, and did not say the same before it. */
export function switchesFlipped({ switches }: SettingsFile, before: unknown, after: unknown): string[] {
  return Object.entries(switches)
    .filter(
      ([key, isOff]) => isOff(valueAt(after, key)) && !isDeepStrictEqual(valueAt(after, key), valueAt(before, key)),
    )
    .map(([key]) => key);
}

/** VS Code writes `chat.useHooks` as one key, and TOML nests it. Either reads the other form too. */
export function valueAt(settings: unknown, key: string): unknown {
  if (typeof settings !== 'object' || settings === null) return undefined;
  return Object.entries(settings)
    .map(([name, value]) =>
      name === key ? value : key.startsWith(`${name}.`) ? valueAt(value, key.slice(name.length + 1)) : undefined,
    )
    .findLast((value) => value !== undefined);
}

function profileTurnsHooksOff(profiles: unknown): boolean {
  return Object.values(profiles ?? {}).some((profile) => isFalse(valueAt(profile, 'features.hooks')));
}
