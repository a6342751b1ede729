import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } from '@vscode/test-electron';
import { _electron } from 'playwright-core';
import { CACHE } from './install';

const QUIET = ['--skip-welcome', '--skip-release-notes', '--disable-updates', '--disable-telemetry', '--no-sandbox'];

/** Desktop VS Code, for machines that can download it and have a display. */
export async function startDesktop({ flags, env: ownEnv, extensions, viewport }) {
  const executablePath = await downloadAndUnzipVSCode({ cachePath: path.join(CACHE, 'desktop') });
  const { DISPLAY, XAUTHORITY, SystemRoot } = process.env;
  const env = { ...ownEnv, USERPROFILE: ownEnv.HOME, DISPLAY, XAUTHORITY, SystemRoot };
  const cli = (...args) =>
    promisify(execFile)(resolveCliPathFromVSCodeExecutablePath(executablePath), [...flags, ...args], {
      env,
      shell: process.platform === 'win32',
    });
  if (extensions.length) await cli(...extensions.flatMap((file) => ['--install-extension', file]));

  let app;
  async function nextWindow(target) {
    if (app) return (await Promise.all([app.waitForEvent('window'), cli('--new-window', target)]))[0];
    app = await _electron.launch({ executablePath, args: [...flags, ...QUIET, target], env });
    return app.firstWindow();
  }
  return {
    cli,
    async openWindow(target) {
      const page = await nextWindow(target);
      await page.setViewportSize(viewport);
      return page;
    },
    close: () => app?.close(),
  };
}
