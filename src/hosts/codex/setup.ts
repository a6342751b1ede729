import fs from 'node:fs';
import path from 'node:path';
import { getNodeValue, type Node } from 'jsonc-parser';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { digest } from '../../model/digest';
import { listed } from '../../model/text';
import { commandEntry, settingsEntries, type WritHook, writHooks } from '../setup/hook-entries';
import { type HostSetup, type Installation, variable } from '../setup/host-setup';
import { shellCaller, userShell } from '../setup/probe';
import { readSettings } from '../setup/settings-file';
import { codex } from './adapter';

const HookState = z.object({ trusted_hash: z.string().optional(), enabled: z.boolean().optional() });
const Config = z.object({
  features: z.record(z.string(), z.unknown()).optional(),
  hooks: z.object({ state: z.record(z.string(), HookState).optional() }).optional(),
});

const folder = (where: Installation) => variable(where, 'CODEX_HOME') ?? path.join(where.home, '.codex');
const hooksFile = (where: Installation) => path.join(folder(where), 'hooks.json');

export const codexSetup: HostSetup = {
  adapter: codex,
  folder,
  program: 'codex',
  hooks: (where) =>
    settingsEntries(codex, where, {
      file: hooksFile(where),
      entry: (command, role) => ({
        hooks: [{ ...commandEntry(command), ...(role === 'gate' && { onFailure: 'block' }) }],
      }),
    }),
  callers: (where) => [shellCaller(codex, 'Bash', userShell(where))],
  problems(where, workspaces) {
    const hooks = writHooks(hooksFile(where), readSettings(hooksFile(where)) ?? '{}');
    const files = [folder(where), ...workspaces.map((root) => path.join(root, '.codex'))].map((place) =>
      path.join(place, 'config.toml'),
    );
    const switchedOff = [...new Set(files)].flatMap((file) =>
      ['hooks', 'codex_hooks']
        .filter((feature) => config(file)?.features?.[feature] === false)
        .map(
          (feature) => `"${feature} = false" under [features] in ${file} turns Writ's hooks off. Remove that setting.`,
        ),
    );
    const skipped = hooks.filter((hook) => !isTrusted(folder(where), hook)).map(({ event }) => event);
    if (skipped.length === 0) return switchedOff;
    return [
      ...switchedOff,
      `Codex skips Writ's hooks for ${listed(skipped)} until you trust them. Start codex, and review them under /hooks.`,
    ];
  },
  nextStep: "Restart Codex, and trust Writ's hooks when it asks.",
  hiddenRoutes: [
    'What the agent types into a program that it has started, such as a shell or a REPL',
    'All but the last piece of the output of a command that runs for long',
    "Web search, which runs at the model's provider",
    'Commands that you type after !',
  ],
};

function config(file: string): z.infer<typeof Config> | undefined {
  try {
    return Config.parse(parse(readSettings(file)?.trimStart() ?? ''));
  } catch {
    return undefined;
  }
}

/** Codex keeps, for each place in the hooks file, the digest of the entry that the user reviewed there. */
function isTrusted(home: string, { event, node, element }: WritHook): boolean {
  const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
  const position = (child: Node) => child.parent?.children?.indexOf(child);
  const hash = `sha256:${digest({ event_name: name, hooks: [{ async: false, ...getNodeValue(node) }] })}`;
  const states = config(path.join(home, 'config.toml'))?.hooks?.state ?? {};
  return [home, fs.realpathSync(home)].some((place) => {
    const state = states[`${path.join(place, 'hooks.json')}:${name}:${position(element)}:${position(node)}`];
    return state?.trusted_hash === hash && state.enabled !== false;
  });
}
