// What programs and packages need that a sandbox withholds, where their name alone says so.
import type { Need } from '../model/effect';
import { table } from '../model/words';
import { names } from './globs';

export const PROGRAM_NEEDS = table<Need>({
  // A daemon, a desktop, other rights, git's own folder, or a network with no proxy.
  [`docker docker-compose podman act supabase sudo doas su systemd-run tmux screen pm2 nix nix-shell bazel bazelisk
    adb emulator code open xdg-open electron gdb strace perf
    husky lefthook simple-git-hooks lint-staged pre-commit prek changeset lerna
    gradle gradlew mvn mvnw sbt lein dotnet flutter`]: 'machine',
  'swift xcodebuild xcrun pod fastlane brew osascript codesign playwright cypress': 'mac-services',
});

/** As they install, they download from a host of their own, compile against downloaded headers, or set up git hooks. */
export const REACHING_PACKAGES = names(`
  electron puppeteer cypress chromedriver geckodriver ffmpeg-static playwright-chromium
  @playwright/browser-chromium @playwright/browser-firefox @playwright/browser-webkit
  @sentry/cli @prisma/engines prisma supabase mongodb-memory-server onnxruntime-node canvas sqlite3 better-sqlite3 bcrypt
  prebuild-install node-pre-gyp @mapbox/node-pre-gyp node-gyp node-addon-api nan husky lefthook simple-git-hooks yorkie`);
