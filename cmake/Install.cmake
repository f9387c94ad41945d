# The installed tree. Its folders are fixed, as in BuildTree.cmake, and no file names the prefix.
include(CMakePackageConfigHelpers)

install(TARGETS brcc brook EXPORT BrookTargets RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS brook_tbb DESTINATION lib)
if(TARGET brook_mpi)
  install(TARGETS brook_mpi DESTINATION lib)
endif()
install(TARGETS brook-devices DESTINATION libexec/brook)
install(DIRECTORY runtime/include/brook brcc/host/include/brook DESTINATION include)
install(DIRECTORY stdlib/include/ DESTINATION include/brook/source)

install(EXPORT BrookTargets NAMESPACE Brook:: DESTINATION lib/cmake/Brook)
# find_package finds the build tree too.
set(package ${PROJECT_BINARY_DIR}/lib/cmake/Brook)
export(EXPORT BrookTargets NAMESPACE Brook:: FILE ${package}/BrookTargets.cmake)
write_basic_package_version_file(${package}/BrookConfigVersion.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/BrookConfig.cmake ${package} COPYONLY)
configure_file(cmake/BrookAddSources.cmake ${package} COPYONLY)
install(FILES cmake/BrookConfig.cmake cmake/BrookAddSources.cmake
  ${package}/BrookConfigVersion.cmake DESTINATION lib/cmake/Brook)

configure_file(cmake/brook.pc.in brook.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/brook.pc DESTINATION lib/pkgconfig)

configure_file(docs/brcc.1.in brcc.1 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/brcc.1 DESTINATION share/man/man1)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/brook)
install(DIRECTORY docs editors examples DESTINATION share/doc/brook PATTERN *.in EXCLUDE)
