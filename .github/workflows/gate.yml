# Fails a pull request that makes a model, test or tile read more, and says why in a comment.
name: gate

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: gate-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      # For a project of your own, docs/gate.md has the step to put here.
      - name: Measure
        run: make gate ARGS="--comment gate.md --junit gate.xml"

      - name: Summarise
        if: ${{ !cancelled() && hashFiles('gate.md') != '' }}
        run: cat gate.md >> "$GITHUB_STEP_SUMMARY"

      # A fork's token cannot write, so it gets the summary alone.
      - name: Comment
        if: >-
          !cancelled() && hashFiles('gate.md') != ''
          && github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
        run: gh pr comment "$PULL_REQUEST" --body-file gate.md --edit-last --create-if-none

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: gate.xml
          if-no-files-found: ignore
