# A GitHub Actions workflow for a repository of bobbins. Copy it to .github/workflows/, and set two repository
# variables: HOOKSPOOL_URL, where your Linux x64 hookspool executable can be downloaded, and HOOKSPOOL_SHA256.
name: bobbins

on:
  pull_request:
  push:
    branches: [main]

# The check runs the pull request's code, so the job gets no secrets and cannot write.
permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # for --base
          persist-credentials: false

      - name: Get hookspool
        env:
          URL: ${{ vars.HOOKSPOOL_URL }}
          SHA256: ${{ vars.HOOKSPOOL_SHA256 }}
        run: |
          curl --fail --silent --show-error --location --output "$RUNNER_TEMP/hookspool" "$URL"
          echo "$SHA256  $RUNNER_TEMP/hookspool" | sha256sum --check
          chmod +x "$RUNNER_TEMP/hookspool"

      - name: Check the bobbins
        shell: bash # which turns on pipefail
        run: |
          "$RUNNER_TEMP/hookspool" bobbin check bobbins --online --report md \
            ${GITHUB_BASE_REF:+--base "origin/$GITHUB_BASE_REF"} | tee -a "$GITHUB_STEP_SUMMARY"
