-- This drives the language server as a user would, and prints what Neovim then shows.
vim.cmd('filetype on')

---@param what string
---@param holds fun(): boolean
local function await(what, holds)
  assert(vim.wait(120000, holds, 10), 'waited in vain for ' .. what)
end

---@param name string
---@return integer
local function open(name)
  vim.cmd.edit(vim.fn.fnameescape('my shop/' .. name))
  local buffer = vim.api.nvim_get_current_buf()
  await('the server', function() return #vim.lsp.get_clients({ bufnr = buffer }) > 0 end)
  return buffer
end

local ingress = open('ingress.yaml')
local backend = vim.api.nvim_buf_get_lines(ingress, 1, 2, true)[1]
vim.api.nvim_win_set_cursor(0, { 2, backend:find('shop, port') - 1 })
vim.lsp.buf.definition()
await('the definition', function() return vim.api.nvim_get_current_buf() ~= ingress end)
print(('definition: %s:%d'):format(vim.fn.expand('%:t'), vim.fn.line('.')))

local service = open('service.yaml')
vim.api.nvim_buf_set_lines(service, 3, 4, true, { '  name: shpo' })
local errors = { severity = vim.diagnostic.severity.ERROR }
await('the mark in the Ingress', function() return #vim.diagnostic.get(ingress, errors) > 0 end)
local marked = vim.diagnostic.get(ingress, errors)[1]
print(('marked: %s at %s'):format(marked.code, backend:sub(marked.col + 1, marked.end_col + 1)))

local broken = '    - {port: 80, name: 🙂, protocol: tcp}'
vim.api.nvim_buf_set_lines(service, 8, 9, true, { broken })
await('the marks in the Service', function() return #vim.diagnostic.get(service, errors) > 0 end)
vim.api.nvim_win_set_cursor(0, { 9, 0 })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
await('the quick fix', function() return vim.api.nvim_get_current_line() ~= broken end)
print('fixed: ' .. vim.trim(vim.api.nvim_get_current_line()) .. '\n')
