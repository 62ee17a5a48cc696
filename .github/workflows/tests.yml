name: Tests

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1" # the vendors change their engines often
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  portable:
    if: github.event_name != 'schedule'
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'
        name: Allow the namespaces that seal the tests
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test --portable

  real-engines:
    name: ${{ github.event_name == 'schedule' && 'newest engines' || 'everything' }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the namespaces that seal the tests
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - if: github.event_name != 'schedule'
        run: .ci/run
      - if: github.event_name == 'schedule'
        run: scripts/test --latest-engines
