-- Edits admit.js as a user would, and prints what Neovim showed at each step, as JSON.

local seen = {}

---@param what string
---@param is_done fun(): boolean
local function wait_for(what, is_done)
  assert(vim.wait(60000, is_done, 20), "gave up waiting for " .. what)
end

---@param count integer
---@return table[]
local function diagnostics(count)
  wait_for(count .. " diagnostics", function() return #vim.diagnostic.get(0) == count end)
  return vim.tbl_map(function(it)
    return { code = it.code, text = vim.api.nvim_buf_get_text(0, it.lnum, it.col, it.end_lnum, it.end_col, {})[1] }
  end, vim.diagnostic.get(0))
end

---@param title string
local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return vim.startswith(action.title, title) end })
end

vim.cmd("edit admit.js")
wait_for("the server", function() return #vim.lsp.get_clients({ bufnr = 0, name = "bbcheck" }) == 1 end)

vim.cmd("normal! 2Gf<a=")
seen.typed = diagnostics(1)

vim.cmd("normal! ggw")
vim.lsp.buf.hover()
wait_for("the hover", function() return vim.b.lsp_floating_preview ~= nil end)
seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, -1, true), "\n")

vim.cmd("normal! 2G")
act("Fix")
diagnostics(0)
seen.fixed = vim.fn.getline(2)

vim.fn.writefile(vim.tbl_map(function(line) return (line:gsub("18", "21")) end, vim.fn.readfile("spec.yaml")), "spec.yaml")
seen.stricter = diagnostics(1)
act("Ignore")
diagnostics(0)
seen.ignored = vim.fn.getline(2)

vim.cmd("normal! Gdd")
seen.unfinished = diagnostics(1)

vim.cmd("hide edit spec.yaml")
vim.cmd("%s/pure/pur/")
seen.spec = diagnostics(1)

io.stdout:write(vim.json.encode(seen))
vim.cmd("qall!")
