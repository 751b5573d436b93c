name: Test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: ['20.19', '26']
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - id: install
        run: npm ci --no-audit --no-fund
      - run: npm test
      # Runs after a failed `npm test` too, since it shows whether the server itself works on this system.
      - if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: npm run smoke
