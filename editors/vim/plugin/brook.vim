" Tells the plug-in vim-lsp about `brcc lsp`. Neovim's own client reads lsp/brook.lua.
augroup brook_lsp
  autocmd!
  autocmd User lsp_setup if executable('brcc') | call lsp#register_server({
        \ 'name': 'brcc', 'cmd': ['brcc', 'lsp'], 'allowlist': ['brook']}) | endif
augroup END
