import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { put } from '../../../support/machine';
import { CACHE, cached, installCodeServer, installNode24 } from '../../editor/support/install';

export const MODEL_PORT = 8090;
const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;
const CHAT_URL = `${MODEL_URL}/v1`;
const DUMMY_KEY = 'dummy-key-for-a-scripted-model';

/** The path of a program of a pinned package, which is installed the first time. */
function installed(npmPackage, program) {
  const folder = cached(path.basename(npmPackage).replace('@', '-'), (into, run) => {
    put(path.join(into, 'package.json'), '{"private":true}');
    run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', npmPackage]);
  });
  return path.join(folder, 'node_modules', program);
}

function addSettings(file, settings) {
  put(file, JSON.stringify({ ...(fs.existsSync(file) && JSON.parse(fs.readFileSync(file, 'utf8'))), ...settings }));
}

const withNode24 = () => ({ PATH: `${installNode24()}/bin:${process.env.PATH}` });

const COPILOT_CALLS = {
  shell: (command) => ({ name: 'bash', input: { command, description: 'Run it' } }),
  write: (file, file_text) => ({ name: 'create', input: { path: file, file_text } }),
  replace: (file, old_str, new_str) => ({ name: 'edit', input: { path: file, old_str, new_str } }),
  /** Offered in place of the two above with the model "gpt-5.5". */
  patch: (input) => ({ name: 'apply_patch', input }),
};

/**
 * How each CLI runs one prompt with no terminal, and how its model spells a call. Its own prompts are off, so that only
 * Writ can stop a call, unless `ownPrompts` is set: then it refuses whatever it would have asked about. Copilot and
 * Gemini then have a rule that allows each of `programs`.
 */
export const CLIS = {
  'claude-code': {
    program: () =>
      installed('@anthropic-ai/claude-code@2.1.358', `@anthropic-ai/claude-code-linux-${process.arch}/claude`),
    prepare({ home, root, prompt, ownPrompts }) {
      addSettings(path.join(home, '.claude.json'), {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [DUMMY_KEY.slice(-20)] },
        projects: { [root]: { hasTrustDialogAccepted: true } },
      });
      // Claude Code has no bypass mode for root.
      const allowed = ownPrompts ? [] : ['--allowedTools', 'Bash', 'Monitor', 'Read', 'Edit', 'Write', 'Skill'];
      return {
        args: ['-p', prompt, '--model', 'sonnet', '--permission-mode', 'manual', ...allowed],
        env: {
          ANTHROPIC_BASE_URL: MODEL_URL,
          ANTHROPIC_API_KEY: DUMMY_KEY,
          CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        },
      };
    },
    shell: (command) => ({ name: 'Bash', input: { command } }),
    read: (file_path) => ({ name: 'Read', input: { file_path } }),
    write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
    replace: (file_path, old_string, new_string, replace_all = false) => ({
      name: 'Edit',
      input: { file_path, old_string, new_string, replace_all },
    }),
  },

  copilot: {
    program: () => installed('@github/copilot@1.0.102', `@github/copilot-linux-${process.arch}/copilot`),
    prepare({ home, root, prompt, ownPrompts, programs = [], model = 'gpt-4.1' }) {
      put(path.join(home, '.copilot/config.json'), JSON.stringify({ trustedFolders: [root] }));
      return {
        args: [
          '-p',
          prompt,
          '--no-auto-update',
          ...(ownPrompts ? programs.map((name) => `--allow-tool=shell(${name}:*)`) : ['--yolo']),
        ],
        env: {
          COPILOT_OFFLINE: 'true',
          COPILOT_MODEL: model,
          COPILOT_PROVIDER_BASE_URL: CHAT_URL,
          COPILOT_PROVIDER_API_KEY: DUMMY_KEY,
          COPILOT_PROVIDER_WIRE_API: model.startsWith('gpt-5') ? 'responses' : 'completions',
          // It unpacks itself there, which is slow.
          XDG_CACHE_HOME: path.join(CACHE, 'copilot-unpacked'),
        },
      };
    },
    ...COPILOT_CALLS,
  },

  'vscode-copilot': {
    hooks: 'copilot',
    program: () => installCodeServer().node,
    prepare({ prompt }) {
      const sdk = path.resolve(
        installCodeServer().entry,
        '../../../lib/vscode/node_modules/@github/copilot-sdk/dist/index.js',
      );
      return { args: [fileURLToPath(new URL('copilot-runtime.mjs', import.meta.url)), sdk, CHAT_URL, prompt] };
    },
    ...COPILOT_CALLS,
  },

  codex: {
    program: () => installed('@openai/codex@0.177.3', '.bin/codex'),
    prepare({ prompt, ownPrompts, model = 'gpt-5.5', reviewHooks }) {
      const provider = `{name="scripted",base_url="${CHAT_URL}",env_key="OPENAI_API_KEY",wire_api="responses"}`;
      const settings = [`model_providers.scripted=${provider}`, 'model_provider="scripted"', 'analytics.enabled=false'];
      const featuresOff = ['plugins', 'apps', 'daemon_auto_start'].map((feature) => `features.${feature}=false`);
      return {
        args: [
          ...['exec', '--model', model],
          ...(ownPrompts
            ? ['--sandbox', 'read-only', '-c', 'approval_policy="on-request"']
            : ['--dangerously-bypass-approvals-and-sandbox']),
          ...(reviewHooks ? [] : ['--dangerously-bypass-hook-trust']),
          ...[...settings, ...featuresOff].flatMap((setting) => ['-c', setting]),
          prompt,
        ],
        env: { OPENAI_API_KEY: DUMMY_KEY },
      };
    },
    shell: (cmd) => ({ name: 'exec_command', input: { cmd } }),
    patch: (input) => ({ name: 'apply_patch', input }),
  },

  gemini: {
    program: () => installed('@google/gemini-cli@0.72.0', '.bin/gemini'),
    prepare({ home, root, prompt, ownPrompts, programs = [] }) {
      const allowed = programs.map((name) => `--allowed-tools=run_shell_command(${name})`);
      addSettings(path.join(home, '.gemini/settings.json'), {
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        // Its check for loops asks the model, and a table of like calls looks like one.
        model: { disableLoopDetection: true },
      });
      put(path.join(home, '.gemini/trustedFolders.json'), JSON.stringify({ [root]: 'TRUST_FOLDER' }));
      return {
        args: ['-p', prompt, '-m', 'gemini-2.5-pro', ...(ownPrompts ? allowed : ['--approval-mode', 'yolo'])],
        env: { GEMINI_API_KEY: DUMMY_KEY, GOOGLE_GEMINI_BASE_URL: MODEL_URL, GEMINI_CLI_NO_RELAUNCH: 'true' },
      };
    },
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
    replace: (file_path, old_string, new_string, allow_multiple = false) => ({
      name: 'replace',
      input: { file_path, instruction: 'Change it', old_string, new_string, allow_multiple },
    }),
  },

  opencode: {
    program() {
      const build = `opencode-linux-${process.arch === 'x64' ? 'x64-baseline' : process.arch}`;
      return installed(`${build}@1.19.5`, `${build}/bin/opencode`);
    },
    prepare({ home, root, prompt, ownPrompts, programs = [], model = 'scripted', command }) {
      const options = { baseURL: CHAT_URL, apiKey: DUMMY_KEY };
      const bash = Object.fromEntries([['*', 'ask'], ...programs.map((name) => [`${name} *`, 'allow'])]);
      addSettings(path.join(home, '.config/opencode/opencode.json'), {
        provider: { scripted: { npm: '@ai-sdk/openai-compatible', options, models: { [model]: {} } } },
        model: `scripted/${model}`,
        permission: ownPrompts ? { bash } : 'allow',
      });
      return {
        args: ['run', ...(command ? ['--command', command] : [prompt])],
        env: {
          PWD: root,
          OPENCODE_DISABLE_MODELS_FETCH: '1',
          OPENCODE_DISABLE_AUTOUPDATE: '1',
          OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
          npm_config_offline: 'true',
        },
      };
    },
    shell: (command) => ({ name: 'bash', input: { command } }),
    write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
    replace: (filePath, oldString, newString, replaceAll = false) => ({
      name: 'edit',
      input: { filePath, oldString, newString, replaceAll },
    }),
    patchesOnlyLf: true,
    /** Offered in place of `write` and `replace` with the model "gpt-5.5". */
    patch: (patchText) => ({ name: 'apply_patch', input: { patchText } }),
  },

  pi: {
    program: () => installed('@earendil-works/pi-coding-agent@1.11.0', '.bin/pi'),
    prepare({ home, prompt }) {
      const scripted = { baseUrl: CHAT_URL, api: 'openai-completions', apiKey: DUMMY_KEY, models: [{ id: 'm' }] };
      addSettings(path.join(home, '.pi/agent/models.json'), { providers: { scripted } });
      return {
        args: ['--provider', 'scripted', '--model', 'm', '-p', prompt],
        env: { ...withNode24(), PI_OFFLINE: '1' },
      };
    },
    shell: (command) => ({ name: 'bash', input: { command } }),
    write: (file, content) => ({ name: 'write', input: { path: file, content } }),
    replace: (file, oldText, newText) => ({ name: 'edit', input: { path: file, edits: [{ oldText, newText }] } }),
  },

  qwen: {
    program: () => installed('@qwen-code/qwen-code@0.24.4', '.bin/qwen'),
    prepare({ home, prompt }) {
      addSettings(path.join(home, '.qwen/settings.json'), {
        privacy: { usageStatisticsEnabled: false },
        security: { auth: { selectedType: 'openai' } },
        // Each of these has a second agent call the model.
        memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
        model: { skipLoopDetection: true },
      });
      return {
        args: ['--yolo', '-p', prompt],
        env: { ...withNode24(), OPENAI_API_KEY: DUMMY_KEY, OPENAI_BASE_URL: CHAT_URL, OPENAI_MODEL: 'm' },
      };
    },
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
    replace: (file_path, old_string, new_string, replace_all = false) => ({
      name: 'edit',
      input: { file_path, old_string, new_string, replace_all },
    }),
  },

  cline: {
    /** A call that a hook stops ends the run, and the model is told nothing. */
    stopsWithCall: true,
    program: () => installed(`@cline/cli-linux-${process.arch}@3.0.76`, `@cline/cli-linux-${process.arch}/bin/cline`),
    prepare({ home, prompt, model = 'scripted' }) {
      const provider = 'openai-compatible';
      const settings = { provider, apiKey: DUMMY_KEY, model, baseUrl: CHAT_URL };
      addSettings(path.join(home, '.cline/data/settings/providers.json'), {
        version: 1,
        lastUsedProvider: provider,
        providers: { [provider]: { settings, updatedAt: new Date().toISOString(), tokenSource: 'manual' } },
      });
      return {
        args: ['--act', '--auto-approve', 'true', '--retries', '99', prompt],
        // Otherwise it may hand the session to a background process that outlives the test.
        env: { CLINE_SESSION_BACKEND_MODE: 'local', CLINE_NO_AUTO_UPDATE: '1' },
      };
    },
    shell: (command) => ({ name: 'run_commands', input: { commands: [command] } }),
    write: (file, new_text) => ({ name: 'editor', input: { path: file, new_text } }),
    replace: (file, old_text, new_text) => ({ name: 'editor', input: { path: file, old_text, new_text } }),
    /** Offered in place of the two above with the model "gpt-5.5". */
    patch: (input) => ({ name: 'apply_patch', input: { input } }),
  },
};
