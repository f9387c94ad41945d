# What `cpack` makes of the installed tree: a Debian package and a tarball.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME brook)
set(CPACK_PACKAGE_CONTACT "The Brook maintainers")
set(CPACK_PACKAGE_FILE_NAME brook-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION "\
A kernel is a few lines of C for one element, which Brook runs over millions.
This package holds the compiler brcc, the library libbrook, its headers, and
files for CMake and pkg-config.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Also makes the package run ldconfig.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# What no ELF file shows: brcc runs g++, and reads Clang's own headers and those of libstdc++.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, libclang-common-19-dev")
# The examples that make pictures.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libstb-dev)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, openmpi-bin, cmake, pkgconf")
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/PackageOptions.cmake)
include(CPack)
