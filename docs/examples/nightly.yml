# Copy this to .github/workflows/, and set the repository variable VIEWFUZZ_SOURCE to a wheel's URL,
# or to git+ and the URL of viewfuzz's repository.
name: viewfuzz
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

# Two runs at once would each save a database, and the next night would see only one.
concurrency: viewfuzz

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/setup-python@v5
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

      - name: Restore the findings and the corpus
        uses: actions/cache/restore@v4
        with:
          path: state
          key: viewfuzz-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: viewfuzz-

      - name: Replay, fuzz and report
        id: fuzz
        run: |
          mkdir -p state
          viewfuzz nightly --db state/viewfuzz.db --time 2h -o reports

      # These two also run on a red night, or its findings would be new again on the next.
      - name: Save the findings and the corpus
        if: always() && steps.fuzz.outcome != 'skipped'
        uses: actions/cache/save@v4
        with:
          path: state
          key: viewfuzz-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Keep the reports and the database
        if: always() && steps.fuzz.outcome != 'skipped'
        uses: actions/upload-artifact@v4
        with:
          name: viewfuzz-${{ github.run_attempt }}
          path: |
            reports
            state
