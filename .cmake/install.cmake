# The install component `headers`: both header folders as one, and the files by which CMake and pkg-config find them.
# No path in them is absolute, so the installed tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(gangway_config_folder ${CMAKE_INSTALL_DATADIR}/cmake/gangway)
set(staged ${PROJECT_BINARY_DIR}/to_install)

install(DIRECTORY include/gangway transports/gangway TYPE INCLUDE COMPONENT headers FILES_MATCHING
  PATTERN *.hpp PATTERN *.ipp)

foreach(name headers curl archive parquet)
  set_target_properties(gangway_${name} PROPERTIES EXPORT_NAME ${name})
endforeach()
install(TARGETS gangway_headers EXPORT gangway-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS gangway gangway_curl gangway_archive gangway_parquet EXPORT gangway-targets)
install(EXPORT gangway-targets NAMESPACE gangway:: DESTINATION ${gangway_config_folder} COMPONENT headers)

write_basic_package_version_file(${staged}/gangway-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES .cmake/gangway-config.cmake .cmake/gangway-dependencies.cmake .cmake/gangway-compiled.cmake
  ${staged}/gangway-config-version.cmake DESTINATION ${gangway_config_folder} COMPONENT headers)

file(RELATIVE_PATH includes_from_pkgconfig ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name gangway gangway-headers)
  configure_file(.cmake/${name}.pc.in ${staged}/${name}.pc @ONLY)
  install(FILES ${staged}/${name}.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig COMPONENT headers)
endforeach()
