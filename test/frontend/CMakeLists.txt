option(BROOK_BUILD_FUZZER "Build frontend-fuzzer, which needs Clang and libFuzzer" OFF)

add_library(frontend_raw_source STATIC raw_source.cpp)
target_link_libraries(frontend_raw_source PUBLIC brcc_host brcc_lsp)

add_executable(frontend-replay fuzz_target.cpp replay.cpp)
target_link_libraries(frontend-replay PRIVATE frontend_raw_source)

if(BROOK_BUILD_FUZZER)
  # The fuzzer has an instrumented copy of the code under test, and takes the rest from brcc's
  # libraries. So the files that include Clang's headers are not compiled a second time.
  set(brcc ${PROJECT_SOURCE_DIR}/brcc)
  set(generated ${PROJECT_BINARY_DIR}/brcc/kernels/generated)
  set(grammar ${generated}/syntax/lexer.cpp ${generated}/syntax/parser.cpp)
  set_source_files_properties(${grammar} PROPERTIES
    GENERATED ON COMPILE_OPTIONS -Wno-unused-but-set-variable)
  file(GLOB checked CONFIGURE_DEPENDS ${brcc}/syntax/*.cpp ${brcc}/sema/*.cpp)
  add_executable(frontend-fuzzer fuzz_target.cpp ${grammar} ${checked}
    ${brcc}/host/declarators.cpp
    ${brcc}/host/dialect.cpp
    ${brcc}/host/host_rewriter.cpp
    ${brcc}/host/host_text.cpp
    ${brcc}/lsp/completion.cpp
    ${brcc}/lsp/index.cpp
    ${brcc}/lsp/navigation.cpp
    ${brcc}/lsp/shapes.cpp
    ${brcc}/lsp/symbols.cpp
    ${brcc}/source/nesting.cpp
    ${brcc}/source/outline.cpp
    ${brcc}/source/preprocessed_source.cpp
    ${brcc}/source/struct_members.cpp
    ${brcc}/source/token.cpp)
  add_dependencies(frontend-fuzzer brcc_kernels)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  target_include_directories(frontend-fuzzer SYSTEM PRIVATE ${generated})
  target_compile_options(frontend-fuzzer PRIVATE
    ${sanitizers} -O1 -gline-tables-only -UNDEBUG -D_GLIBCXX_ASSERTIONS)
  target_link_options(frontend-fuzzer PRIVATE ${sanitizers})
  target_link_libraries(frontend-fuzzer PRIVATE frontend_raw_source)
endif()
