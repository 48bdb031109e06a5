# Copy this to .github/workflows/, and set the repository variable VIEWFUZZ_SOURCE to a wheel's URL,
# or to git+ and the URL of viewfuzz's repository.
name: viewfuzz
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      start_afresh:
        description: Start with an empty database if no earlier run has kept one
        type: boolean

# Two runs at once would each save a database, and the next night would see only one.
concurrency: viewfuzz

permissions:
  contents: read
  actions: read  # for the artifacts of earlier runs

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      - name: Install viewfuzz
        env:
          SOURCE: ${{ vars.VIEWFUZZ_SOURCE }}
        run: |
          sudo apt-get update -q
          sudo apt-get install -qy libboost-program-options-dev libsqlite3-dev nlohmann-json3-dev libclang-rt-dev
          PIP_NO_CACHE_DIR=1 pip install "$SOURCE"

      - name: Install tonight's torch
        run: |
          pip install numpy
          pip install --pre torch --index-url https://download.pytorch.org/whl/nightly/cpu

      # From the last artifact, and not from a cache, which GitHub may evict at any time.
      - name: Restore the findings and the corpus
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          MAY_START_AFRESH: ${{ github.run_number == 1 || inputs.start_afresh == true }}
        run: |
          mkdir state
          workflow=$(gh api "repos/$GH_REPO/actions/runs/$GITHUB_RUN_ID" --jq .workflow_id)
          runs=$(gh run list --workflow "$workflow" --branch "$GITHUB_REF_NAME" --limit 100 --json databaseId,event \
            --jq '.[] | select(.event == "schedule" or .event == "workflow_dispatch") | .databaseId')
          for run in $runs; do
            name=$(gh api "repos/$GH_REPO/actions/runs/$run/artifacts" \
              --jq '[.artifacts[] | select(.expired | not)] | max_by(.created_at) | .name // empty')
            [ -n "$name" ] || continue
            gh run download "$run" --name "$name" --dir "earlier/$run"
            [ -e "earlier/$run/state/viewfuzz.db" ] || continue
            mv "earlier/$run"/state/* state/
            exit 0
          done
          [ "$MAY_START_AFRESH" = true ] && exit 0
          echo "::error::No earlier run has kept a database. To go on without its findings and marks, run this workflow by hand with start_afresh."
          exit 1

      # The first night has only its own torch, and so is green.
      - name: Install the last green torch
        run: |
          [ -e state/green.txt ] || pip freeze | grep '^torch==' > state/green.txt
          python -m venv baseline
          baseline/bin/pip install numpy
          baseline/bin/pip install --pre -r state/green.txt --index-url https://download.pytorch.org/whl/nightly/cpu

      # On a runner with a GPU, pass --device cuda, and install both torches for it above.
      - name: Replay, fuzz and report
        id: fuzz
        run: >
          viewfuzz nightly --db state/viewfuzz.db --device cpu --time 2h -o reports
          --baseline baseline/bin/python --triage-share 20

      # After a red night the baseline stays. To accept a regression, mark it known in the database.
      - name: Make tonight's torch the baseline
        run: pip freeze | grep '^torch==' > state/green.txt

      # This also runs on a red night, or the next would not know its regressions.
      - name: Keep the reports and the database
        if: always() && steps.fuzz.outcome != 'skipped'
        uses: actions/upload-artifact@v6
        with:
          name: viewfuzz-${{ github.run_attempt }}
          path: |
            reports
            state
