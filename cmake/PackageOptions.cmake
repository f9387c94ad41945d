# CPack reads this as it runs.
set(SHLIBDEPS_EXECUTABLE ${CMAKE_CURRENT_LIST_DIR}/required_libraries.sh)
