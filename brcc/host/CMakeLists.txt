add_library(brcc_host STATIC
  call_checks.cpp
  declarators.cpp
  dialect.cpp
  host_parser.cpp
  host_program.cpp
  host_rewriter.cpp
  host_text.cpp
  kept_facts.cpp
  kernel_names.cpp
  kernel_objects.cpp
  macro_checks.cpp
  prelude.cpp
  record_traits.cpp
  shared_copies.cpp
  stubs.cpp)
target_link_libraries(brcc_host PUBLIC brcc_source brcc_kernels)

# GCC sees a null pointer that cannot occur once it has inlined Clang's RecursiveASTVisitor.
set_source_files_properties(host_parser.cpp PROPERTIES COMPILE_OPTIONS -Wno-nonnull)
