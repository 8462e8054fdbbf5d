name: ci

on:
  pull_request:
  push:
    branches: [main]

# Both jobs run a pull request's code, so they get no secrets and cannot write.
permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # .ci/run wants Debian and root. This image adds npm, which fetches the pinned Bun.
    container:
      image: node:22-bookworm
      # The tests keep PostgreSQL's files in /dev/shm, which is otherwise 64 MB. They also leave orphans to be reaped.
      options: --shm-size=2g --init
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: .ci/run

  # The advisory rows, provider-links and scope, which need the network and the history.
  scorecard:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Check the bobbins that changed
        shell: bash # which turns on pipefail
        run: |
          base="origin/$GITHUB_BASE_REF"
          changed=()
          for dir in bobbins/*/*/; do git diff --quiet "$base...HEAD" -- "$dir" || changed+=("$dir"); done
          if ((${#changed[@]} == 0)); then exit; fi
          scripts/build
          dist/hookspool bobbin check "${changed[@]}" --online --base "$base" --report md | tee -a "$GITHUB_STEP_SUMMARY"
