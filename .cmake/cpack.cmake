# One package of the headers and the command, as an archive and for Debian.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_VERSION ${PROJECT_VERSION})
set(CPACK_PACKAGE_CONTACT "The Gangway authors")
set(CPACK_PACKAGE_DESCRIPTION "A header-only library for jobs that survive lost workers, and the gangway command.")
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
# Not gangway-parquet, which is tied to the place of this machine's Arrow.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} gangway headers / ${PROJECT_BINARY_DIR} gangway cli /)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
# dpkg-shlibdeps adds what the command links. It cannot see libcurl and libarchive, which are loaded on first use.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libasio-dev, libfmt-dev, librange-v3-dev, libsimdjson-dev, libssl-dev, libxxhash-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libcurl4 (>= 7.87), libarchive13")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "catch2, libarchive-dev, libcurl4-openssl-dev (>= 7.87), openssh-client")

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build|\\.git(/|$))")
include(CPack)
