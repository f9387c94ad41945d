add_library(brcc_lsp STATIC
  check.cpp
  completion.cpp
  index.cpp
  job.cpp
  meanings.cpp
  navigation.cpp
  server.cpp
  shapes.cpp
  symbols.cpp
  text.cpp
  transport.cpp
  vocabulary.cpp
  workspace.cpp)
target_compile_definitions(brcc_lsp PRIVATE BROOK_VERSION="${PROJECT_VERSION}")
target_link_libraries(brcc_lsp PUBLIC brcc_host)
