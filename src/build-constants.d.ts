// Filled in by esbuild.mjs, and by vitest.config.mjs for tests of the source.

/** The version in package.json. */
declare const WRIT_VERSION: string;

/** The folder of the built files: `writ.cjs`, `hook.cjs` and `wasm/`. */
declare const DIST_FOLDER: string;
