if(BROOK_BUILD_RUNTIME)
  add_subdirectory(runtime)
endif()

if(BROOK_BUILD_COMPILER)
  add_subdirectory(frontend)
endif()

if(BROOK_BUILD_COMPILER AND BROOK_BUILD_RUNTIME)
  find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  find_file(LIT_SCRIPT NAMES lit.py lit REQUIRED
    HINTS ${LLVM_INSTALL_PREFIX}/build/utils/lit ${LLVM_TOOLS_BINARY_DIR})
  if(BROOK_THOROUGH_TESTS)
    set(is_thorough True)
  else()
    set(is_thorough False)
  endif()
  configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
  # Runs any of the tests by itself: build/bin/brook-lit -v build/test/host/declarators.br
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/brook-lit
    CONTENT "#!/bin/sh\nexec '${Python3_EXECUTABLE}' '${LIT_SCRIPT}' \"$@\"\n" @ONLY)
  file(COPY ${CMAKE_CURRENT_BINARY_DIR}/brook-lit DESTINATION ${PROJECT_BINARY_DIR}/bin
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                     WORLD_READ WORLD_EXECUTE)

  add_test(NAME lit
    COMMAND ${PROJECT_BINARY_DIR}/bin/brook-lit -sv ${CMAKE_CURRENT_BINARY_DIR})
  # It starts first, and the short tests fill the gaps.
  set_tests_properties(lit PROPERTIES COST 1000 TIMEOUT 3600)
endif()
