# Scans this repository's MCP servers, client configs and skills. What blocks is set in mcp-assay.toml.
name: mcp-assay
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
  security-events: write
jobs:
  scan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      # The repository that you take mcp-assay from, at a commit. The action builds the scanner from that source.
      - uses: OWNER/mcp-assay@COMMIT
        with:
          registry: ${{ vars.MCP_ASSAY_REGISTRY }}
          registry-key: ${{ vars.MCP_ASSAY_REGISTRY_KEY }}
          policy-key: ${{ vars.MCP_ASSAY_POLICY_KEY }}
