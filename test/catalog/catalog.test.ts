import { expect, test } from 'vitest';
import { laterFileKind, lockedAtTop } from '../../src/catalog/runs-later';
import { CREDENTIALS, isSecretPath } from '../../src/catalog/secrets';

test('each credential that a sandbox hides is a secret to the gate', () => {
  expect(CREDENTIALS.filter((name) => !isSecretPath(`/home/a/${name}`))).toEqual([]);
});

test.each([
  ['.config/stripe/config.toml', 'shop/src/stripe/config.toml'],
  ['.wrangler/config/default.toml', 'shop/.wrangler/state/v3/d1.sqlite'],
  ['.docker/config.json', 'shop/.docker/Dockerfile'],
  ['Library/Application Support/Firefox/Profiles/a/logins.json', 'Library/Application Support/Code/User/settings.json'],
  ['.zsh_history', 'shop/.env/bin/python'],
])('~/%s is a secret and ~/%s is not', (secret, harmless) => {
  expect([secret, harmless].map((name) => isSecretPath(`/home/a/${name}`))).toEqual([true, false]);
});

test.each([
  ['.m2/settings.xml', '<password>abc</password>', '<mirror><id>a</id></mirror>'],
  ['.gradle/gradle.properties', 'nexusPassword=abc', 'org.gradle.parallel=true'],
  ['.config/pip/pip.conf', 'index-url = https://me:abc@pypi.example/', 'index-url = https://pypi.example:8443/'],
])('~/%s is a secret by what it holds', (name, secret, harmless) => {
  expect([secret, harmless].map((text) => isSecretPath(`/home/a/${name}`, () => text))).toEqual([true, false]);
});

test.each([
  ['Jenkinsfile', 'Jenkinsfile'],
  ['.buildkite/pipeline.yml', '.buildkite'],
  ['azure-pipelines-nightly.yml', 'azure-pipelines-nightly.yml'],
  ['shop.code-workspace', 'shop.code-workspace'],
  ['.windsurf/rules/a.md', '.windsurf'],
  ['.pnpmfile.cjs', '.pnpmfile.cjs'],
])('%s runs later for the gate, and a sandbox locks %s', (file, locked) => {
  expect(laterFileKind(`/shop/${file}`)).toBeDefined();
  expect(lockedAtTop('code', [locked])).toContain(locked);
});

test('a sandbox locks no source, and no file that builds rewrite', () => {
  const present = ['src', 'etc', '.config', 'README.md', 'go.mod', 'Cargo.lock', 'setup.py'];
  expect(lockedAtTop('code', present).filter((name) => present.includes(name))).toEqual([]);
});
