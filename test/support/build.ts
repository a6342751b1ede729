import { execFileSync } from 'node:child_process';

/** Tests run the built command and load the built wasm files. */
export default function build() {
  execFileSync(process.execPath, ['esbuild.mjs'], { stdio: 'inherit' });
}
