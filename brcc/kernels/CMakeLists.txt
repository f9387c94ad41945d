# The kernel compiler: everything between KernelSource and KernelUnit.
find_package(BISON 3.8 REQUIRED)
find_program(RE2C_PROGRAM re2c REQUIRED)

set(brcc ${PROJECT_SOURCE_DIR}/brcc)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/syntax)
bison_target(parser ${brcc}/syntax/parser.y ${generated}/syntax/parser.cpp
  DEFINES_FILE ${generated}/syntax/parser.h COMPILE_FLAGS "-Wall -Werror")
add_custom_command(OUTPUT ${generated}/syntax/lexer.cpp
  COMMAND ${RE2C_PROGRAM} -W -Werror ${brcc}/syntax/lexer.re -o ${generated}/syntax/lexer.cpp
  DEPENDS ${brcc}/syntax/lexer.re VERBATIM)

# The OpenCL C of the library becomes one string. See Note [Snippets] in codegen/snippets.h.
file(GLOB library CONFIGURE_DEPENDS ${brcc}/codegen/library/*.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${library})
set(library_text "")
foreach(path IN LISTS library)
  file(READ ${path} text)
  string(APPEND library_text "${text}")
endforeach()
file(CONFIGURE OUTPUT ${generated}/codegen/library_sources.inc
  CONTENT "R\"library(@library_text@)library\"" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS
  ${brcc}/syntax/*.cpp ${brcc}/sema/*.cpp ${brcc}/ir/*.cpp ${brcc}/lower/*.cpp
  ${brcc}/analysis/*.cpp ${brcc}/passes/*.cpp ${brcc}/passes/*/*.cpp ${brcc}/codegen/*.cpp
  ${brcc}/debug/*.cpp *.cpp)
add_library(brcc_kernels STATIC ${sources} ${BISON_parser_OUTPUTS} ${generated}/syntax/lexer.cpp)
target_include_directories(brcc_kernels SYSTEM PRIVATE ${generated})
target_link_libraries(brcc_kernels PUBLIC brcc_support PRIVATE ${CLANG_CPP_LIBRARY})
set_source_files_properties(${BISON_parser_OUTPUT_SOURCE} PROPERTIES
  COMPILE_OPTIONS -Wno-unused-but-set-variable)
