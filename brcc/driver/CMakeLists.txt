add_subdirectory(../source ${CMAKE_CURRENT_BINARY_DIR}/../source)
add_subdirectory(../host ${CMAKE_CURRENT_BINARY_DIR}/../host)

add_executable(brcc
  build.cpp
  installation.cpp
  main.cpp
  options.cpp
  output_files.cpp
  process.cpp
  translate.cpp)
target_compile_definitions(brcc PRIVATE BROOK_VERSION="${PROJECT_VERSION}")
target_link_libraries(brcc PRIVATE brcc_host)

# brcc finds the headers from its own place, so the build tree gets an installed tree's layout.
file(GLOB public_headers CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/runtime/include/brook/*
  ${PROJECT_SOURCE_DIR}/brcc/host/include/brook/*)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/brook)
foreach(header IN LISTS public_headers)
  cmake_path(GET header FILENAME name)
  file(CREATE_LINK ${header} ${PROJECT_BINARY_DIR}/include/brook/${name} SYMBOLIC)
endforeach()
