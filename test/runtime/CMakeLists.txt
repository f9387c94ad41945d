find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)

add_executable(runtime_test
  device_test.cpp faulty_driver.cpp fusion_test.cpp kernels.cpp math_test.cpp memory_test.cpp
  options_test.cpp own_memory_test.cpp process_test.cpp)
set_target_properties(runtime_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(runtime_test SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(runtime_test PRIVATE CL_TARGET_OPENCL_VERSION=120)
# These files take far longer to optimise than to run.
set_source_files_properties(device_test.cpp math_test.cpp memory_test.cpp options_test.cpp
  own_memory_test.cpp process_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(runtime_test PRIVATE Brook::runtime GTest::gtest_main ${CMAKE_DL_LIBS})

# Runs the tests that pass `filter`. Further arguments are environment variables.
function(brook_add_runtime_test name filter)
  add_test(NAME runtime.${name} COMMAND runtime_test --gtest_filter=${filter})
  # A filter that matches nothing would pass.
  set_tests_properties(runtime.${name} PROPERTIES ENVIRONMENT "${ARGN}" TIMEOUT 600
    FAIL_REGULAR_EXPRESSION "Running 0 tests")
endfunction()

set(not_per_device "Process.*:Math.*")
brook_add_runtime_test(cpu "-${not_per_device}" BRT_RUNTIME=cpu)
brook_add_runtime_test(cpu_unfused "-${not_per_device}" BRT_RUNTIME=cpu BRT_FUSION=0)
foreach(form lanes gpu)
  brook_add_runtime_test(opencl_${form} "-${not_per_device}"
    BRT_RUNTIME=opencl BRT_OPENCL_FORM=${form})
endforeach()
foreach(isa sse avx2 avx512)
  brook_add_runtime_test(math_${isa} "Math.*" BRT_ISA=${isa})
  set_tests_properties(runtime.math_${isa} PROPERTIES SKIP_REGULAR_EXPRESSION "this machine lacks")
endforeach()
brook_add_runtime_test(process "Process.*")

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME runtime.layers
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.py ${PROJECT_SOURCE_DIR})

find_program(OCLGRIND_PROGRAM oclgrind)
if(OCLGRIND_PROGRAM)
  add_test(NAME runtime.oclgrind COMMAND ${OCLGRIND_PROGRAM} --data-races --check-api
    $<TARGET_FILE:runtime_test> --gtest_filter=-${not_per_device}:*Large)
  # Oclgrind reports its findings but exits with 0.
  set_tests_properties(runtime.oclgrind PROPERTIES ENVIRONMENT BRT_RUNTIME=opencl TIMEOUT 600
    FAIL_REGULAR_EXPRESSION "Invalid (read|write);data race;Oclgrind - ;OCLGRIND FATAL")
else()
  add_test(NAME runtime.oclgrind COMMAND ${CMAKE_COMMAND} -E echo "Oclgrind is not installed")
  set_tests_properties(runtime.oclgrind PROPERTIES SKIP_REGULAR_EXPRESSION "not installed")
endif()
