# Run these with: mcp-assay check --config checks.yaml
version: 1
server:
  command: [node, server.js]
checks:
  - name: counts words
    tool: {name: count_words, arguments: {text: one two three}}
    expected: success
    assert:
      equals: {/structuredContent/words: 3}
  - name: refuses what is no text
    tool: {name: count_words, arguments: {text: 7}}
    expected: rejected
