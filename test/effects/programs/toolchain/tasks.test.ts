import { describe } from 'vitest';
import { project } from './support';

const MAKEFILE = `OUT ?= dist
SOURCES := $(wildcard src/*.c)
.PHONY: test
test: build
\t@go test ./... # all of them
build:
\t$(CC) -o $(OUT)/app $(SOURCES)
clean:
\t-rm -rf $(OUT) $(patsubst %.c,%.o,$(SOURCES))
\t$(RM) -r \\
\t  $(OUT)
fresh: clean build
again:
\t$(MAKE) clean OUT=notes
ship: ; kubectl apply -f k8s
`;

const { check } = project(
  {
    Makefile: MAKEFILE,
    'AGENTS.md': 'Run the tests.\n',
    '.github/workflows/ci.yml': 'on: push\n',
    'crlf.mk': '\uFEFFtidy:\r\n\trm -rf notes\r\n',
    'edited.mk': 'tidy:\n\trm -rf $(subst x,,notxes)\n',
    'eager.mk': 'X := $(shell rm -rf notes)\nall:\n',
    justfile: 'dir := "notes"\ntest *args:\n  cargo test {{args}}\ntidy:\n  @rm -rf {{dir}}\nall: test tidy\n',
    'Taskfile.yml':
      'tasks:\n  test: go test ./...\n  tidy:\n    cmds: [rm -rf notes]\n  all:\n    deps: [test, tidy]\n',
    'mise.toml':
      '[tasks]\nlint = "golangci-lint run"\n[tasks."x:tidy"]\nrun = ["rm -rf notes"]\n[tasks.all]\ndepends = ["x:*"]\n',
  },
  { changed: ['edited.mk', 'eager.mk'] },
);

describe('make', () =>
  check(`
    make =>
    make -j 4 test =>
    make fresh =>
    make fresh OUT=notes => file.delete +loss
    make -n fresh OUT=notes =>
    make again => file.delete +loss
    make ship => infra.change
    make deploy => infra.change
    make test-deploy =>
    make -f crlf.mk => file.delete +loss
    make -f edited.mk => unknown
    make -f eager.mk => file.delete +loss
  `));

describe('a file that runs later, through the shell', () =>
  check(`
    mkdir .husky; echo 'npm test' > .husky/pre-commit => git-hook
    rm AGENTS.md => agent-instructions
    rm -r .github => workflow
    echo left-pad >> requirements.txt => package.install left-pad
  `));

describe('just, task and mise', () =>
  check(`
    just =>
    just test cart =>
    just all => file.delete +loss
    just --list =>
    task test =>
    task all => file.delete +loss
    mise run lint =>
    mise all => file.delete +loss
    mise exec -- go test ./... =>
    mise install => package.install
    mise use npm:left-pad => package.install left-pad
  `));
