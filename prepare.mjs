// npm runs this after an install in a checkout, before it packs, and when it installs Writ from a git URL.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const { npm_config_global, npm_config_location, npm_config_install_links, _PACOTE_NO_PREPARE_: gitUrls } = process.env;

// npm passes --global on to the install in its temporary clone. That links the clone, which it then deletes.
if (
  gitUrls &&
  (npm_config_global === 'true' || npm_config_location === 'global') &&
  npm_config_install_links !== 'true'
) {
  const [url] = gitUrls.split('\n').slice(-1);
  console.error(
    `npm cannot install Writ globally from git this way. Run:\n\n  npm install --global --install-links ${url}\n`,
  );
  process.exit(1);
}

// For the same reason, the clone has none of the tools that build Writ.
if (!existsSync('node_modules/esbuild'))
  execSync('npm ci --global=false --location=project --include=dev --ignore-scripts --no-audit --no-fund', {
    stdio: 'inherit',
  });
await import('./esbuild.mjs');
