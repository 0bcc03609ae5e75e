name: mcp-assay fleet
on:
  schedule:
    - cron: "17 4 * * *"
permissions:
  contents: read
jobs:
  scan:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - run: cargo install --locked --git "$SOURCE" --rev "$COMMIT" mcp-assay
        env: &release
          SOURCE: ${{ vars.MCP_ASSAY_SOURCE }}
          COMMIT: ${{ vars.MCP_ASSAY_COMMIT }}
      # The merge gives the verdict, and fails if a report is missing.
      - run: mcp-assay scan listings/*.json --shard ${{ matrix.shard }}/4 --format json --output "$RUNNER_TEMP/${{ matrix.shard }}.json" || true
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/${{ matrix.shard }}.json
  merge:
    needs: scan
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: cargo install --locked --git "$SOURCE" --rev "$COMMIT" mcp-assay
        env: *release
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      - run: mcp-assay merge "$RUNNER_TEMP"/shards/*.json --report markdown="$GITHUB_STEP_SUMMARY"
