// For jco's bundler: the host's functions are no file for it to find.
export default { external: [/^mcp-assay:/] };
