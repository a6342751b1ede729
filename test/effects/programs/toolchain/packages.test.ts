import { describe, expect, test } from 'vitest';
import { STARTS_WITH_PROJECT_CODE } from '../../../../src/catalog/programs';
import { TOOLCHAIN_PROGRAMS } from '../../../../src/effects/programs/toolchain';
import { project } from './support';

const json = JSON.stringify;
const { check, analyze } = project(
  {
    'package.json': json({
      scripts: {
        test: 'vitest run',
        build: 'rm -rf dist && tsc',
        tidy: 'rm -rf',
        prelint: 'rm -rf notes',
        lint: 'eslint .',
        again: 'npm run lint',
        deploy: 'tsc',
        format: 'npx prettier@3 --write .',
        run: 'npx',
        'db:reset': 'tsc',
      },
      dependencies: { express: '^5', typescript: '7' },
      devDependencies: { vitest: '^4', prisma: '6' },
    }),
    'apps/api/package.json': json({ name: '@shop/api', scripts: { test: 'jest', clean: 'rm -rf ../../notes' } }),
    'apps/web/package.json': json({ name: '@shop/web', scripts: { clean: 'rm -rf dist' } }),
    'requirements.txt': 'tabulate==0.9.0\nPy_Test>=8\nruff\n',
    'Cargo.toml': '[dependencies]\nserde = "1"\n',
    'go.mod': 'module shop.example/till\nrequire (\n\tgit.example/acme/money v1.0.0\n)\n',
  },
  { dirty: { 'node_modules/.bin/eslint': '' } },
);

describe('JavaScript', () =>
  check(`
    npm ci => package.install
    yarn => package.install
    pnpm install --frozen-lockfile => package.install
    npm i -D left-pad@1 express@5.1 => package.install left-pad; package.install [express]
    bun add @acme/ui@latest => package.install @acme/ui
    npm install express@npm:not-express => package.install not-express
    npm install someone/express => package.install someone/express
    npm install ./vendor/thing.tgz => package.install
    npm install express --registry https://r.example => package.install [express] https://r.example
    npm_config_registry=https://r.example npm ci => package.install https://r.example
    npm install $(cat notes/missing) => package.install $(cat notes/missing)
    npm install -g cowsay => package.install cowsay; system.change
    yarn workspace @shop/api add left-pad => package.install left-pad
    pnpm --filter api add left-pad => package.install left-pad
    npm pkg set dependencies.left-pad=1 => package.install left-pad
    npm pkg set scripts.postinstall=tsc => package-script
    npm pkg set description=Carts =>
    npm config set registry https://r.example => package-source https://r.example
    npm config get registry =>
    npm test -- --run =>
    npm run build =>
    npm run missing =>
    npm run format => package.install [prettier]
    npm run run -- left-pad => package.install left-pad
    npm view express --registry https://r.example => net.read https://r.example
    nodemon --exec 'rm -rf notes' => file.delete +loss
    c8 -r text vitest run =>
    npm run tidy -- notes => file.delete +loss
    npm run lint => file.delete +loss
    npm run lint --ignore-scripts =>
    yarn again => file.delete +loss
    npm run deploy => infra.change
    pnpm db:reset => db.write +loss
    pnpm --filter api test =>
    pnpm --filter @shop/web clean =>
    pnpm --filter @shop/api clean => file.delete +loss
    pnpm -r run clean => file.delete +loss
    npm run clean -w apps/api => file.delete +loss
    npm --prefix apps/api run clean => file.delete +loss
    yarn workspace @shop/api clean => file.delete +loss
    turbo run clean => file.delete +loss
    pnpm exec rm -rf notes => file.delete +loss
    pnpm tsc --noEmit -w =>
    bun test src =>
    npx vitest run -t 'rm -rf' =>
    npx tsc --noEmit =>
    npx --cache tsc left-pad => unknown
    npm --silent run test =>
    npm --no-audit install start => package.install start
    npx eslint . =>
    npx -y prettier --check . => package.install prettier
    npx eslint@9 . => package.install eslint
    npx -p left-pad tsc => package.install left-pad
    pnpm dlx prettier --help => package.install prettier
    npx prisma migrate reset => db.write +loss
    npm create vite@latest app => package.install create-vite
    npm init -y =>
    npm publish => package.publish
    npm publish --dry-run =>
    npm publish --dry-run=false => package.publish
    npm publish --help =>
    npm publish --tag --help => package.publish
    yarn npm publish => package.publish
    npm version patch =>
    npm constructor => unknown
    npm $ACTION => unknown
  `));

describe('Python', () =>
  check(`
    pip install -r requirements.txt => package.install
    pip install -e '.[dev]' => package.install
    pip install -U pip setuptools => package.install
    pip3 install 'py-test>=8' 'httpx[http2]' => package.install [py-test]; package.install httpx
    pip install git+https://git.example/x/y.git => package.install https://git.example/x/y.git
    pip install --extra-index-url https://r.example/simple tabulate => package.install [tabulate] https://r.example/simple
    echo left-pad > deps.list && pip install -r deps.list => package.install left-pad
    echo left-pad | pip install -r /dev/stdin => package.install left-pad
    pip install -r https://r.example/r.txt => package.install https://r.example/r.txt
    pip freeze > requirements.txt =>
    uv add --dev httpx => package.install httpx
    uv pip install httpx => package.install httpx
    uv sync --all-extras => package.install
    uv run pytest -x --with-cov =>
    uv run --with httpx pytest => package.install httpx
    poetry run rm -rf notes => file.delete +loss
    uvx ruff check =>
    pipx run black . => package.install black
    pipx install black => package.install black; system.change
    conda install -c someone numpy=2 => package.install numpy; package.install someone
    twine upload dist/* => package.publish
  `));

describe('Rust, Go and others', () =>
  check(`
    cargo +nightly test --features fuse =>
    cargo add serde rand@0.9 -F derive => package.install [serde]; package.install rand
    cargo install ripgrep --version 14 => package.install ripgrep; system.change
    cargo publish => package.publish
    go test -race -run 'TestDelete' ./... =>
    go mod tidy => package.install
    go run ./cmd/till https://x.example/y =>
    go get git.example/acme/money/cents@v1.2.0 => package.install [git.example/acme/money]
    go get -u ./... => package.install
    go install git.example/x/lint@latest => package.install git.example/x/lint
    go test -exec 'rm -rf notes' ./... => file.delete +loss
    go env GOPATH =>
    go env -w GOPROXY=https://r.example => package-source https://r.example
    bundle exec rspec =>
    composer require acme/money:^2 => package.install acme/money
    dotnet add package Acme.Money => package.install Acme.Money
    mvn clean verify =>
    mvn release:perform => package.publish
    mvn release:clean =>
    mvn deploy => infra.change
  `));

test('an added package is recorded, so that it keeps its origin', async () => {
  const { effects, delta } = await analyze('npm install left-pad');
  expect(effects).toMatchObject([{ introduces: [{ type: 'package', value: 'left-pad' }] }]);
  expect(delta.exact).toBe(false);
});

test('a script that runs itself ends', async () => {
  const { effects } = await analyze(`echo '{"scripts": {"a": "npm run a; npm run a"}}' > package.json; npm run a`);
  expect(effects.map(({ kind }) => kind)).toContain('unknown');
});

test('every program may be asked for its help and version', async () => {
  for (const name of Object.keys(TOOLCHAIN_PROGRAMS).filter((name) => name !== 'kill'))
    for (const { kind } of (await analyze(`${name} --help; ${name} --version`)).effects)
      expect([name, kind, STARTS_WITH_PROJECT_CODE.includes(name)]).toEqual([name, 'code.run', true]);
});
