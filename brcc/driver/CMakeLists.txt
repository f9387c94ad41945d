set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/driver)
list(TRANSFORM LLVM_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE llvm_includes)
add_custom_command(OUTPUT ${generated}/driver/flags.inc
  COMMAND llvm-tblgen -gen-opt-parser-defs ${llvm_includes} ${CMAKE_CURRENT_SOURCE_DIR}/flags.td
    -o ${generated}/driver/flags.inc
  DEPENDS flags.td VERBATIM)

add_executable(brcc
  ${generated}/driver/flags.inc
  build.cpp
  cache.cpp
  compile.cpp
  depfile.cpp
  flags.cpp
  input.cpp
  installation.cpp
  main.cpp
  module.cpp
  module_description.cpp
  objects.cpp
  options.cpp
  output_files.cpp
  process.cpp
  translate.cpp)
add_executable(Brook::brcc ALIAS brcc)
target_include_directories(brcc SYSTEM PRIVATE ${generated})
target_compile_definitions(brcc PRIVATE BROOK_VERSION="${PROJECT_VERSION}")
target_link_libraries(brcc PRIVATE brcc_host brcc_lsp)
