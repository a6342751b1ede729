name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      - run: npm test
      - run: npm start -- --terminal

  package:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # code-server, which the editor tests drive, runs on Node 24.
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      # Windows Node and PowerShell come from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/writ-e2e
          key: e2e-${{ hashFiles('test/e2e/**/install.ts', 'test/e2e/**/clis.ts') }}
      - name: Prepare for the end-to-end tests
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap libkrb5-dev strace wine wine64
          # Agents and the editor run in a network namespace that has only loopback.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: npm run knip
      - run: npm run test:e2e
      # The Marketplace links to the repository, and needs absolute addresses for the README's images and links.
      - name: Package
        run: |
          home="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          npm pkg set repository.type=git repository.url="$home.git" bugs.url="$home/issues" homepage="$home#readme"
          npm run build
          npx vsce package --no-dependencies --githubBranch "$GITHUB_SHA" --out writ.vsix
          test "$(wc -c <writ.vsix)" -lt 5000000
      - uses: actions/upload-artifact@v4
        with:
          name: vsix
          path: writ.vsix
          if-no-files-found: error

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, package]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    environment: marketplace
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          name: vsix
      - name: Check that the tag names the packaged version
        run: test "v$(unzip -p writ.vsix extension/package.json | jq -r .version)" = "$GITHUB_REF_NAME"
      - uses: azure/login@v2
        with:
          client-id: ${{ vars.AZURE_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          allow-no-subscriptions: true
      - name: Publish to the Visual Studio Marketplace
        run: npx --yes @vscode/vsce@3.9.2 publish --azure-credential --skip-duplicate --packagePath writ.vsix
      - name: Publish to Open VSX
        run: npx --yes ovsx@0.10.5 publish --skip-duplicate writ.vsix
        env:
          OVSX_PAT: ${{ secrets.OVSX_PAT }}
