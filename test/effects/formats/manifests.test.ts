import { expect, test } from 'vitest';
import { meaningsIn } from './support';

const { brief, findings } = meaningsIn();
const locked = (name, url) => `{"packages": {"node_modules/${name}": {\n"resolved": "${url}"\n}}}`;
const LOCK = locked('qs', 'https://r.example/qs/-/qs-6.0.0.tgz');

test.each([
  ['requirements.txt', 'Py_Test==7', '\uFEFF# left-pad\r\npy-test==8 \\\r\n  --hash=sha256:0\r\n-e .\r\n', ''],
  ['requirements-dev.txt', '', 'httpx[http2]>=1 ; python_version > "3"', 'package=httpx'],
  ['requirements/ci.txt', 'a==1', 'a @ https://x.example/a.whl', 'url=https://x.example/a.whl'],
  ['requirements.txt', '', '-e git+https://git.example/a.git#egg=a', 'url=https://git.example/a.git#egg=a'],
  ['requirements.txt', '', '--index-url=https://r.example', 'package-source add --index-url url=https://r.example'],
  ['docs/requirements-overview.txt', '', 'The cart must add up.', ''],
  ['pyproject.toml', '', '[project]\nname = "a"\ndescription = "b"\n[tool.ruff]\nline-length = 9', ''],
  ['pyproject.toml', '', '[dependency-groups]\ndev = ["mypy>=1", {include-group = "x"}]', 'package=mypy'],
  [
    'pyproject.toml',
    '',
    '[tool.poetry.dependencies]\npython = "^3"\nrich = "13"\nlib = {path = "../lib"}',
    'package=rich',
  ],
  [
    'pyproject.toml',
    '',
    '[[tool.uv.index]]\nurl = "https://r.example"',
    'package-source add tool.uv.index url=https://r.example',
  ],
  ['pyproject.toml', '', '[project', 'package-script unreadable'],
  ['setup.py', '', 'setup(install_requires=["a[b]>=1", \'c\'])', 'package=a; package=c'],
  ['setup.cfg', '', '[options]\ninstall_requires =\n    a==1\n    b\n', 'package=a; package=b'],
  ['Cargo.toml', '[dependencies]\nserde = "1"', '[dependencies.serde]\nversion = "2"\nfeatures = ["derive"]', ''],
  ['Cargo.toml', '[dependencies]\nserde = "1"', '[dependencies]\nserde = { package = "other" }', 'package=other'],
  ['Cargo.toml', '', '[patch.crates-io]\nserde = { git = "https://git.example/s" }', 'url=https://git.example/s'],
  ['Cargo.toml', '', '[target."cfg(unix)".dependencies]\nlibc = "1"\nown.workspace = true', 'package=libc'],
  ['.cargo/config.toml', '', '[build]\njobs = 2\nrustc-wrapper = "x"', 'package-script add rustc-wrapper'],
  ['go.mod', 'require a.example/x v1.0.0', 'go 1.25\nrequire (\n\ta.example/x v1.1.0 // b.example/y\n)', ''],
  ['go.mod', '', 'replace a.example/x => b.example/y v1.0.0\nreplace a.example/z => ../z', 'package=b.example/y'],
  ['build.gradle', "implementation 'a.b:c:1'", "implementation 'a.b:c:2'\n// api 'x:y:1'\napi project(':lib')", ''],
  ['build.gradle.kts', '', 'dependencies {\n  testImplementation("org.a:b:1")\n}', 'package=org.a:b'],
  [
    'build.gradle',
    '',
    "maven { url 'https://r.example' }",
    'package-source add https://r.example url=https://r.example',
  ],
  ['pom.xml', '', '<dependency>\n<groupId>org.a</groupId>\n<artifactId>b</artifactId>', 'package=org.a:b'],
  ['pom.xml', '', '<project>\n<groupId>org.a</groupId>\n<artifactId>shop</artifactId>', ''],
  ['pom.xml', '', '<dependency><artifactId>b</artifactId><groupId>org.a</groupId>', 'package=org.a:b'],
  ['build.gradle', '', "api group: 'org.a', name: 'b', version: '1'", 'package=org.a:b'],
  ['build.gradle.kts', '', 'plugins { id("java"); id("org.a") version "1" }', 'package=org.a'],
  ['gradle/libs.versions.toml', '[libraries]\nb = "org.a:b:1"', '[libraries]\nb = { group = "org.a", name = "b" }', ''],
  [
    'gradle/libs.versions.toml',
    '',
    '[libraries]\nb.module = "org.a:b"\n[plugins]\nc = "org.c:1"',
    'package=org.a:b; package=org.c',
  ],
  ['shop.gemspec', '', 'spec.name = "shop"\nspec.add_dependency "puma", "~> 6"', 'package=puma'],
  ['Gemfile', "gem 'rails'", "gem 'rails', '~> 8'\ngem \"puma\" # gem 'x'", 'package=puma'],
  ['package-lock.json', LOCK, locked('qs', 'https://r.example/qs/-/qs-6.1.0.tgz'), ''],
  ['package-lock.json', LOCK, locked('qs', 'https://r.example/not-qs/-/not-qs-1.0.0.tgz'), 'package=not-qs'],
  [
    'package-lock.json',
    LOCK,
    LOCK.replace('r.example', 'x.invalid'),
    'package-source add https://x.invalid url=https://x.invalid',
  ],
  ['package-lock.json', LOCK, null, ''],
  [
    'Cargo.lock',
    '',
    'source = "git+https://git.example/s#0a"',
    'package-source add git+https://git.example/s url=https://git.example/s',
  ],
  ['test/fixtures/app/package.json', null, '{"scripts": {"postinstall": "x"}}', ''],
])('%s: %j to %j', async (file, before, after, expected) => {
  expect(await brief(file, before, after)).toBe(expected);
});

test.each([
  ['requirements.txt', 'a \\\n  --hash=x\n\nhttpx\n', 4],
  ['pyproject.toml', '[project]\n# httpx\ndependencies = [\n  "a",\n  "httpx>=1",\n]', 5],
  ['Cargo.toml', '[package]\nname = "httpx"\n\n[dependencies]\nhttpx-macros = "1"\nhttpx = "1"', 6],
])('a dependency of %s has its line', async (file, text, line) => {
  expect((await findings(file, '', text)).find(({ target }) => target === 'httpx')).toMatchObject({ line });
});
