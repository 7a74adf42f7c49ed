name: Refresh

on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    name: Check the index against the latest sources
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      # Naming the shell turns on pipefail, without which tee would hide a failure.
      - name: Refresh, writing nothing
        shell: bash
        run: npm run --silent refresh -- --check 2>&1 | tee "$RUNNER_TEMP/report.txt"
      - name: Show the report
        if: failure()
        run: sed 's/^/    /' "$RUNNER_TEMP/report.txt" >> "$GITHUB_STEP_SUMMARY"
