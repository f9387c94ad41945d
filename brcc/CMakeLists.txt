find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_library(CLANG_CPP_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)

add_library(brcc_support STATIC
  support/diagnostics.cpp support/namespaces.cpp support/pass_log.cpp support/tasks.cpp
  support/text_sink.cpp)
target_include_directories(brcc_support PUBLIC . ${PROJECT_SOURCE_DIR}/runtime/include)
target_include_directories(brcc_support SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_definitions(brcc_support PUBLIC
  BROOK_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
target_link_libraries(brcc_support PUBLIC LLVM)

add_subdirectory(kernels)
add_subdirectory(source)
add_subdirectory(host)
add_subdirectory(lsp)
add_subdirectory(driver)
if(BROOK_BUILD_TESTS)
  add_subdirectory(tools)
endif()
