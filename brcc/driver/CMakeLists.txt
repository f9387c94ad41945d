add_executable(brcc
  build.cpp
  cache.cpp
  compile.cpp
  depfile.cpp
  input.cpp
  installation.cpp
  main.cpp
  module.cpp
  module_description.cpp
  options.cpp
  output_files.cpp
  process.cpp
  translate.cpp)
add_executable(Brook::brcc ALIAS brcc)
target_compile_definitions(brcc PRIVATE BROOK_VERSION="${PROJECT_VERSION}")
target_link_libraries(brcc PRIVATE brcc_host)
