# The standard library is written in Brook and linked into libbrook, so it needs brcc to build.
set(topics cluster_sets compact fill histogram holes k_means min_max move radix_sort runs search
  sort_rows sums)

set(include_directories ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include
  ${PROJECT_SOURCE_DIR}/brcc/host/include)
list(TRANSFORM include_directories PREPEND -I OUTPUT_VARIABLE include_flags)

brook_add_part(brook_stdlib
  support/c_library.cpp support/checks.cpp support/old_names.cpp support/result.cpp)
foreach(topic IN LISTS topics)
  add_custom_command(OUTPUT ${topic}.cpp
    COMMAND brcc ${include_flags} -MD -o ${topic} ${CMAKE_CURRENT_SOURCE_DIR}/${topic}.br
    DEPENDS brcc ${topic}.br
    DEPFILE ${topic}.cpp.d
    COMMENT "Compiling stdlib/${topic}.br"
    VERBATIM)
  target_sources(brook_stdlib PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${topic}.cpp)
endforeach()

target_include_directories(brook_stdlib PRIVATE
  ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/brcc/host/include)
