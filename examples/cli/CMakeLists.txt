find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gangway_cli_objects OBJECT ${sources})
target_link_libraries(gangway_cli_objects PRIVATE gangway::compiled gangway_checks CLI11::CLI11)
target_compile_definitions(gangway_cli_objects PRIVATE GANGWAY_VERSION="${PROJECT_VERSION}")
# The work is the runtime's. These files only parse flags and print, and optimising them doubles their build time.
target_compile_options(gangway_cli_objects PRIVATE -O0)
if(TARGET gangway::curl)
  target_link_libraries(gangway_cli_objects PRIVATE gangway::curl)
  target_compile_definitions(gangway_cli_objects PRIVATE GANGWAY_WITH_CURL)
endif()
if(TARGET gangway::archive)
  target_sources(gangway_cli_objects PRIVATE archive/reader.cpp)
  target_link_libraries(gangway_cli_objects PRIVATE gangway::archive)
endif()

# Once installed, it still finds dependencies that are not the system's.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

gangway_add_program(gangway_cli)
add_executable(gangway::cli ALIAS gangway_cli)
target_link_libraries(gangway_cli PRIVATE gangway_cli_objects)
set_target_properties(gangway_cli PROPERTIES OUTPUT_NAME gangway EXPORT_NAME cli)
if(GANGWAY_INSTALL)
  install(TARGETS gangway_cli EXPORT gangway-cli-targets COMPONENT cli)
  install(EXPORT gangway-cli-targets NAMESPACE gangway:: DESTINATION ${gangway_config_folder} COMPONENT cli)
endif()

# The same command with Arrow, which is slow to load. `gangway` hands over to it for a Parquet dataset.
if(TARGET gangway::parquet)
  gangway_add_program(gangway_parquet_cli parquet/reader.cpp)
  target_link_libraries(gangway_parquet_cli PRIVATE gangway_cli_objects gangway::parquet)
  set_target_properties(gangway_parquet_cli PROPERTIES OUTPUT_NAME gangway-parquet)
  add_dependencies(gangway_cli gangway_parquet_cli)
  if(GANGWAY_INSTALL)
    install(TARGETS gangway_parquet_cli COMPONENT parquet_cli)
  endif()
endif()
