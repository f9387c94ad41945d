find_package(OpenCL REQUIRED)
find_package(TBB REQUIRED)
find_path(SLEEF_INCLUDE_DIR sleef.h REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)

add_library(brook SHARED
  compat/indexed_operators.cpp
  compat/masked_call.cpp
  compat/session.cpp
  compat/stream_interface.cpp
  compat/stream_types.cpp
  compat/write_control.cpp
  compat/device_list.cpp
  compat/error_log.cpp
  call/arguments.cpp
  call/binding.cpp
  device/buffer_pool.cpp
  call/call.cpp
  api/control.cpp
  device/device.cpp
  api/device_choice.cpp
  base/element_type.cpp
  base/error.cpp
  fusion/fused_pass.cpp
  fusion/fusion.cpp
  api/handles.cpp
  base/host_memory.cpp
  stream/iterator.cpp
  base/layout.cpp
  api/print.cpp
  device/profiler.cpp
  call/push.cpp
  call/reduction.cpp
  call/report.cpp
  stream/storage.cpp
  device/tasks.cpp
  api/transfer.cpp
  devices/cpu/cpu_device.cpp
  devices/cpu/isa.cpp
  devices/cpu/math_exports.cpp
  devices/cpu/parallel.cpp
  devices/cpu/tiled_chain.cpp
  devices/opencl/adapters.cpp
  devices/opencl/api.cpp
  devices/opencl/binary_cache.cpp
  devices/opencl/loaded_kernel.cpp
  devices/opencl/opencl_device.cpp
  devices/opencl/programs.cpp)
add_library(Brook::runtime ALIAS brook)

set_target_properties(brook PROPERTIES
  EXPORT_NAME runtime
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(brook
  INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(brook INTERFACE cxx_std_17)
target_compile_definitions(brook PRIVATE CL_TARGET_OPENCL_VERSION=120)
# Iterators must round as they do in kernels, also on hosts that have a fused multiply-add.
target_compile_options(brook PRIVATE -ffp-contract=off)
target_link_libraries(brook PRIVATE OpenCL::OpenCL TBB::tbb ${SLEEF_LIBRARY})
# Worker threads and exit handlers run the library's code, so it must never be unloaded.
target_link_options(brook PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)

add_executable(brook-devices tools/list_devices.cpp)
target_link_libraries(brook-devices PRIVATE brook)
set_target_properties(brook-devices PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/libexec/brook>
  INSTALL_RPATH $ORIGIN/../../lib)

# Compiles the vector math for one instruction-set level. Further arguments are compiler options.
function(brook_add_math_level level)
  set(target brook_math_level${level})
  add_library(${target} OBJECT devices/cpu/math_level.cpp)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${SLEEF_INCLUDE_DIR})
  target_compile_definitions(${target} PRIVATE BROOK_MATH_LEVEL=${level})
  target_compile_options(${target} PRIVATE -fno-math-errno ${ARGN})
  target_sources(brook PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  brook_add_math_level(0 -march=x86-64-v2)
  brook_add_math_level(1 -march=x86-64-v3)
  brook_add_math_level(2 -march=x86-64-v4)
else()
  brook_add_math_level(0)
endif()
