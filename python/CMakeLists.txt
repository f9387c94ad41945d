# The package `brook`. An ordinary build leaves it in python/ of the build folder, and the build of
# a wheel, which sets SKBUILD, installs it with the whole tree inside.
if(NOT SKBUILD AND NOT Python_EXECUTABLE AND EXISTS /usr/bin/python3)
  # The one that sees the distribution's NumPy, which the first on the PATH may not.
  set(Python_EXECUTABLE /usr/bin/python3)
endif()
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 2.10 QUIET CONFIG)
endif()
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)
if(NOT pybind11_FOUND OR NOT DLPACK_INCLUDE_DIR)
  set(reason "needs the headers of Python 3.10 or later, of pybind11 and of DLPack")
  if(SKBUILD OR NOT BROOK_BUILD_PYTHON STREQUAL "AUTO")
    message(FATAL_ERROR "The Python package ${reason}. 'scripts/setup python' installs them.")
  endif()
  message(STATUS "Leaving out the Python package, which ${reason}")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/brook)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
Python_add_library(brook_python MODULE WITH_SOABI ${sources})
set_target_properties(brook_python PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY $<1:${package}>
  CXX_VISIBILITY_PRESET hidden
  INSTALL_RPATH $ORIGIN/lib)
target_compile_definitions(brook_python PRIVATE BROOK_VERSION="${PROJECT_VERSION}")
target_include_directories(brook_python SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_link_libraries(brook_python PRIVATE brook pybind11::headers)

file(GLOB scripts CONFIGURE_DEPENDS brook/*.py brook/*.pyi brook/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(script IN LISTS scripts)
  cmake_path(GET script FILENAME name)
  file(CREATE_LINK ${script} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS brook_python LIBRARY DESTINATION .)
  install(FILES ${scripts} DESTINATION .)
  # A wheel has no symbolic links, so each further name of the library would be a copy.
  set_property(TARGET brook PROPERTY VERSION)
  set_property(TARGET brook PROPERTY SOVERSION)
endif()

if(BROOK_BUILD_TESTS)
  foreach(device cpu opencl)
    set(tests ${CMAKE_CURRENT_SOURCE_DIR}/tests)
    if(device STREQUAL "opencl" AND NOT BROOK_THOROUGH_TESTS)
      # In the other files, the package does the same on every device.
      set(tests ${tests}/test_calls.py ${tests}/test_processes.py ${tests}/test_streams.py)
    endif()
    add_test(NAME python.${device}
      COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${tests})
    set(environment BRT_RUNTIME=${device} PYTHONPATH=${PROJECT_BINARY_DIR}/python
      XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/pocl)
    if(NOT BROOK_THOROUGH_TESTS)
      list(APPEND environment POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable)
    endif()
    set_tests_properties(python.${device} PROPERTIES
      ENVIRONMENT "${environment}" RESOURCE_LOCK python TIMEOUT 1800)
  endforeach()
endif()
