find_package(OpenCL REQUIRED)
find_package(TBB REQUIRED)
find_path(SLEEF_INCLUDE_DIR sleef.h REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)

option(BROOK_PLAIN_THREADS "For TSan: run libbrook's tasks on plain threads, not oneTBB's" OFF)

add_library(brook SHARED)
add_library(Brook::runtime ALIAS brook)
set_target_properties(brook PROPERTIES
  EXPORT_NAME runtime
  LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(brook
  INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(brook INTERFACE cxx_std_17)
target_link_libraries(brook PRIVATE OpenCL::OpenCL ${SLEEF_LIBRARY} ${CMAKE_DL_LIBS})
# Worker threads and exit handlers run the library's code, so it must never be unloaded.
target_link_options(brook PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)

# Makes an object library a part of libbrook.
function(brook_add_part target)
  add_library(${target} OBJECT ${ARGN})
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/include)
  target_sources(brook PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# A layer is a folder. test/runtime/check_layers.py says which others it may include.
function(brook_add_layer folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "(math_level|tbb_module|mpi_module).cpp$")
  brook_add_part(brook_${name} ${sources})
  target_include_directories(brook_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

foreach(folder base device devices/cpu devices/opencl ranks stream call fusion api compat)
  brook_add_layer(${folder})
endforeach()
target_compile_definitions(brook_cpu PRIVATE BROOK_PLAIN_THREADS=$<BOOL:${BROOK_PLAIN_THREADS}>)

# See Note [oneTBB is loaded late].
add_library(brook_tbb MODULE devices/cpu/tbb_module.cpp)
set_target_properties(brook_tbb PROPERTIES OUTPUT_NAME brook-tbb CXX_VISIBILITY_PRESET hidden)
target_include_directories(brook_tbb PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(brook_tbb PRIVATE TBB::tbb)
target_compile_definitions(brook_cpu PRIVATE BROOK_TBB_MODULE="libbrook-tbb.so")
add_dependencies(brook brook_tbb)

# Programs need MPI only under BRT_MPI, and a build without it says so then. See Note [Ranks].
target_compile_definitions(brook_ranks PRIVATE BROOK_MPI_MODULE="libbrook-mpi.so")
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_library(brook_mpi MODULE ranks/mpi_module.cpp)
  set_target_properties(brook_mpi PROPERTIES OUTPUT_NAME brook-mpi CXX_VISIBILITY_PRESET hidden)
  target_include_directories(brook_mpi PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} include)
  target_link_libraries(brook_mpi PRIVATE MPI::MPI_CXX)
  add_dependencies(brook brook_mpi)
else()
  message(STATUS "MPI was not found, so programs will not run under BRT_MPI")
endif()

target_compile_definitions(brook_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(brook_opencl PRIVATE OpenCL::OpenCL)
# Iterators must round as they do in kernels, also on hosts that have a fused multiply-add.
target_compile_options(brook_stream PRIVATE -ffp-contract=off)

add_executable(brook-devices tools/list_devices.cpp)
target_link_libraries(brook-devices PRIVATE brook)
set_target_properties(brook-devices PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/libexec/brook>
  INSTALL_RPATH $ORIGIN/../../lib)

# Compiles the vector math for one instruction-set level. Further arguments are compiler options.
function(brook_add_math_level level)
  set(target brook_math_level${level})
  brook_add_part(${target} devices/cpu/math_level.cpp)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${SLEEF_INCLUDE_DIR})
  target_compile_definitions(${target} PRIVATE BROOK_MATH_LEVEL=${level})
  target_compile_options(${target} PRIVATE -fno-math-errno ${ARGN})
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  brook_add_math_level(0 -march=x86-64-v2)
  brook_add_math_level(1 -march=x86-64-v3)
  brook_add_math_level(2 -march=x86-64-v4)
else()
  brook_add_math_level(0)
endif()
