import path from 'node:path';
import { defineConfig } from 'vitest/config';
import { BUILD_CONSTANTS } from './build-constants.mjs';

/** The other tests make their repositories with bash, and expect POSIX paths, links and file modes. */
const ON_WINDOWS = [
  'test/docs.test.ts',
  'test/effects/sql/*.test.ts',
  'test/extension/{layout,policy-schema,protection}.test.ts',
  'test/gate/*.test.ts',
  'test/ledger/authorship.test.ts',
];

const project = (test) => ({
  define: { ...BUILD_CONSTANTS, DIST_FOLDER: JSON.stringify(path.resolve('dist')) },
  test: { setupFiles: 'test/support/own-home.ts', ...test },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    projects: [
      project({
        name: 'unit',
        include: process.platform === 'win32' ? ON_WINDOWS : ['test/**/*.test.ts'],
        exclude: ['test/e2e/**'],
        // Tests mostly wait for git and other processes, so no core is kept free.
        maxWorkers: '100%',
        testTimeout: 120_000,
        hookTimeout: 120_000,
        // Without it V8 spends seconds optimising each wasm grammar after the first parse.
        execArgv: ['--liftoff-only'],
      }),
      project({
        name: 'e2e',
        include: ['test/e2e/**/*.test.ts'],
        fileParallelism: false,
        testTimeout: 300_000,
        hookTimeout: 1_200_000,
      }),
      project({
        name: 'bench',
        include: ['test/bench/*.bench.ts'],
        fileParallelism: false,
        testTimeout: 1_200_000,
        hookTimeout: 1_200_000,
        execArgv: ['--liftoff-only'],
      }),
      project({
        name: 'screenshots',
        include: ['test/e2e/editor/screenshots.ts'],
        testTimeout: 600_000,
        hookTimeout: 1_200_000,
      }),
    ],
  },
});
