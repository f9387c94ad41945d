-- For vim.lsp.enable("brook").
return {
  cmd = { "brcc", "lsp" },
  filetypes = { "brook" },
  root_markers = { "compile_flags.txt", ".git" },
}
