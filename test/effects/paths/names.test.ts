import { expect, test } from 'vitest';
import { isSecretPath } from '../../../src/catalog/secrets';
import { nativeSpelling } from '../../../src/effects/paths/spelling';

test.each([
  ['.env', '.env.example'],
  ['.ENV.Production', '.env.local.sample'],
  ['deploy/prod.env', 'src/env.ts'],
  ['.ssh/id_ed25519', '.ssh/id_ed25519.pub'],
  ['.ssh/work', '.ssh/known_hosts'],
  ['.aws/credentials', '.aws/config'],
  ['config/secrets.yml', 'src/secrets.ts'],
  ['id_rsa', 'src/id_rsa_parser.go'],
  ['.config/gh/hosts.yml', 'node_modules/dotenv/tests/.env'],
])('%s is a secret and %s is not', (secret, harmless) => {
  expect([isSecretPath(`/home/a/${secret}`), isSecretPath(`/home/a/${harmless}`)]).toEqual([true, false]);
});

test.each([
  ['server.pem', '-----BEGIN PRIVATE KEY-----', '-----BEGIN CERTIFICATE-----'],
  ['.npmrc', '//packages.example/:_authToken=abc', '//packages.example/:_authToken=$TOKEN'],
  ['.envrc', 'export API_KEY=abc', 'use flake'],
])('%s is a secret by what it holds', (name, secret, harmless) => {
  expect([secret, harmless].map((text) => isSecretPath(`/shop/${name}`, () => text))).toEqual([true, false]);
});

test.each([
  ['/c/Users/a', 'C:\\Users\\a'],
  ['c:/Users/a', 'C:\\Users\\a'],
  ['\\\\?\\C:\\Users\\a', 'C:\\Users\\a'],
  ['src./.env. ', 'src\\.env'],
  ['.env::$DATA', '.env'],
  ['../a', '..\\a'],
  ['/tmp/a', 'C:\\Temp\\a'],
  ['NUL', '/dev/null'],
])('on Windows %s is %s', (spelling, native) => {
  expect(nativeSpelling(spelling, { platform: 'win32', temp: ['C:\\Temp'] })).toBe(native);
  expect(nativeSpelling(spelling, { platform: 'linux', temp: ['/tmp'] })).toBe(spelling);
});
