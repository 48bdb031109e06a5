# For a repository of PyTorch itself. Copy this to .github/workflows/, and set the repository variable
# VIEWFUZZ_WHEEL to a wheel's URL. It is red only for what the pull request breaks.
name: viewfuzz gate
on:
  pull_request:
    paths:
      - torch/_dynamo/**
      - torch/_functorch/**
      - torch/_inductor/**
      - torch/_decomp/**
      - torch/_refs/**

concurrency:
  group: viewfuzz-${{ github.event.pull_request.number }}
  cancel-in-progress: true

permissions:
  contents: read

jobs:
  gate:
    # It runs the pull request's code, so give it a runner that is thrown away afterwards.
    runs-on: [self-hosted, gpu]
    timeout-minutes: 120
    steps:
      # This is the merge of the pull request, whose first parent is the branch that it goes into.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          submodules: recursive
          persist-credentials: false

      # Any step will do that leaves an editable install of this checkout.
      - name: Build torch
        run: pip install --no-build-isolation -e .

      - name: Install viewfuzz
        env:
          WHEEL: ${{ vars.VIEWFUZZ_WHEEL }}
        run: pip install "$WHEEL"

      # If the pull request changes C++ too, this exits 2: build the base, and pass --baseline.
      - name: Fuzz the change
        run: |
          mkdir "$RUNNER_TEMP/gate" && cd "$RUNNER_TEMP/gate"
          viewfuzz nightly --baseline-rev HEAD^1 --device cuda --time 10m -o .

      - name: Keep the reports and the repros
        if: always()
        uses: actions/upload-artifact@v6
        with:
          name: viewfuzz-${{ github.run_attempt }}
          path: ${{ runner.temp }}/gate
