# brook_add_sources(<target> <file>... [HEADER <name>] [OPTIONS <flag>...]): see docs/install.md.
# It needs the targets Brook::brcc and Brook::runtime, whether imported or built alongside.

cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

function(brook_add_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" HEADER OPTIONS)
  list(LENGTH arg_UNPARSED_ARGUMENTS count)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "brook_add_sources: '${target}' is not a target")
  elseif(count EQUAL 0)
    message(FATAL_ERROR "brook_add_sources: no Brook file is given for '${target}'")
  elseif(arg_HEADER AND count GREATER 1)
    message(FATAL_ERROR "brook_add_sources: HEADER names one header, but there are ${count} files")
  endif()

  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    _brook_translate(${target} "${source}" "${arg_HEADER}" "${arg_OPTIONS}")
  endforeach()
  # Not target_link_libraries, whose two signatures cannot be mixed on one target.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Brook::runtime)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Brook::runtime)
endfunction()

# The flags with which brcc sees a file as the C++ compiler will.
function(_brook_flags_of target result)
  set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(standard "$<TARGET_PROPERTY:${target},CXX_STANDARD>")
  set(${result}
    "$<$<NOT:$<STREQUAL:${folders},>>:-I$<JOIN:${folders},$<SEMICOLON>-I>>"
    "$<$<IN_LIST:${standard},17$<SEMICOLON>23$<SEMICOLON>26>:-std=gnu++${standard}>"
    PARENT_SCOPE)
endfunction()

# Lists the flags that the C++ compiler gets in `prefix`-CONFIG.txt, so that brcc has its macros.
# Only file(GENERATE) can see the options that hold for one language, as OpenMP's does.
function(_brook_write_host_flags target prefix)
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(options "$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>")
  set(configurations ${CMAKE_CONFIGURATION_TYPES} ${CMAKE_BUILD_TYPE})
  list(REMOVE_DUPLICATES configurations)
  foreach(configuration IN LISTS configurations ITEMS "")
    string(TOUPPER "${configuration}" suffix)
    separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${suffix}}")
    list(JOIN flags "\n" flags)
    file(GENERATE OUTPUT "${prefix}-${configuration}.txt"
      CONTENT "$<$<NOT:$<STREQUAL:${definitions},>>:-D$<JOIN:${definitions},\n-D>>
${flags}
$<JOIN:${options},\n>
"
      CONDITION "$<AND:$<COMPILE_LANGUAGE:CXX>,$<STREQUAL:$<CONFIG>,${configuration}>>")
  endforeach()
endfunction()

function(_brook_translate target source header_name options)
  cmake_path(GET source PARENT_PATH home)
  cmake_path(GET source STEM LAST_ONLY stem)
  cmake_path(GET source FILENAME name)
  # A folder for each file, since two can have one name.
  string(MD5 id "${source}")
  string(SUBSTRING ${id} 0 8 id)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.brook/${id}")

  # Headers lie apart, since x.cpp would find one beside it before a header of the user's.
  if(name MATCHES "\\.brhi?$")
    set(outputs "${folder}/include/${stem}.hpp")
    set(output_flags -o "${folder}/include/${stem}")
  else()
    if(NOT header_name)
      set(header_name "${stem}.h")
    endif()
    set(outputs "${folder}/${stem}.cpp" "${folder}/include/${header_name}")
    set(output_flags -o "${folder}/${stem}" --header "${folder}/include/${header_name}")
  endif()
  list(GET outputs -1 header)
  cmake_path(GET header PARENT_PATH header_folder)

  _brook_flags_of(${target} flags)
  _brook_write_host_flags(${target} "${folder}/flags")
  set(host_flags "${folder}/flags-$<CONFIG>.txt")
  add_custom_command(OUTPUT ${outputs}
    COMMAND ${CMAKE_COMMAND} -E make_directory "${header_folder}"
    COMMAND Brook::brcc ${flags} --host-flags "${host_flags}" ${options} ${output_flags}
      -MF "${folder}/rule.d" "${source}"
    DEPENDS Brook::brcc "${source}" "${host_flags}"
    DEPFILE "${folder}/rule.d"
    COMMENT "Compiling Brook file ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${outputs})
  set_source_files_properties(${outputs} TARGET_DIRECTORY ${target} PROPERTIES
    GENERATED ON COMPILE_OPTIONS "-iquote${home}")
  # Searched last, so that the header of time.br does not hide <time.h>.
  target_compile_options(${target} PUBLIC
    "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:-idirafter${folder}/include>>")

  # A custom command serves only the targets of its own folder.
  get_target_property(target_folder ${target} BINARY_DIR)
  if(NOT target_folder STREQUAL CMAKE_CURRENT_BINARY_DIR)
    add_custom_target(${target}_brook_${id} DEPENDS ${outputs})
    add_dependencies(${target} ${target}_brook_${id})
  endif()
endfunction()

cmake_policy(POP)
