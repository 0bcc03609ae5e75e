//! A real editor, set up as the docs say.

use super::{TOKEN, config};
use crate::support::{PATIENCE, repository};
use crate::workshop::Workshop;

const STORY: &str = r#"
local function await(what, condition) assert(vim.wait(60000, condition, 10), "no " .. what) end
local is_done, failure = pcall(function()
  await("server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
  vim.cmd('normal! $F"i' .. vim.env.TYPED)
  await("diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
  local mark = vim.diagnostic.get(0)[1]
  assert(vim.api.nvim_get_current_line():sub(mark.col + 1, mark.end_col) == vim.env.TYPED, vim.inspect(mark))

  vim.lsp.buf.hover()
  await("hover", function() return #vim.api.nvim_list_wins() == 2 end)
  local shown = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.api.nvim_list_wins()[2]), 0, -1, true)
  assert(table.concat(shown):find(mark.code, 1, true), vim.inspect(shown))

  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find("variable") end })
  await("fix", function() return #vim.diagnostic.get(0) == 0 end)
  vim.cmd.write()
end)
io.stderr:write(failure or "")
vim.cmd(is_done and "qall!" or "cquit")
"#;

#[test]
fn neovim_marks_a_secret_explains_it_and_moves_it() {
    let shop = Workshop::new();
    let docs = std::fs::read_to_string(repository().join("docs/lsp.md")).unwrap();
    shop.write("init.lua", docs.split_once("```lua\n").unwrap().1.split_once("```").unwrap().0);
    shop.write("story.lua", STORY);
    shop.write(".mcp.json", config().replace(TOKEN, "").replace("GH_", "NOTES_"));
    let installed = repository().join("target/test-programs/neovim/bin/nvim");
    let mut neovim = shop.program(if installed.is_file() { installed.to_str().unwrap() } else { "nvim" });
    neovim.env("HOME", shop.path("me")).env("TYPED", TOKEN).args(["--clean", "--headless", "-u", "init.lua"]);
    neovim.args([".mcp.json", "-S", "story.lua"]);
    assert_cmd::Command::from_std(neovim).timeout(PATIENCE).assert().success();
    let saved = String::from_utf8(shop.read(".mcp.json")).unwrap();
    assert_eq!(saved.trim_end(), config().replace(TOKEN, "${NOTES_TOKEN}").replace("GH_", "NOTES_"));
}
