// Filled in from build-constants.mjs, for the build and for tests of the source.

/** The version in package.json. */
declare const WRIT_VERSION: string;

/** A digest of the source and of the versions of the libraries. Another build may judge an action differently. */
declare const WRIT_BUILD: string;

/** The folder of the built files: `writ.cjs`, `hook.cjs` and `wasm/`. */
declare const DIST_FOLDER: string;
