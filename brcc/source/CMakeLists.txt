add_library(brcc_source STATIC
  clang_invocation.cpp
  compile_object.cpp
  conditionals.cpp
  dependencies.cpp
  half_types.cpp
  language_options.cpp
  late_directives.cpp
  nesting.cpp
  outline.cpp
  preprocessed_source.cpp
  preprocessor.cpp
  struct_members.cpp
  token.cpp)
target_link_libraries(brcc_source PUBLIC brcc_support ${CLANG_CPP_LIBRARY})
