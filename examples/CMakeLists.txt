# Each source file here is a whole program, built as bin/example_<name>.
file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  gangway_add_debug_program(example_${name} ${source})
endforeach()

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
if(command_sources)
  find_package(CLI11 REQUIRED)
  gangway_add_program(gangway_cli ${command_sources})
  target_link_libraries(gangway_cli PRIVATE CLI11::CLI11)
  target_compile_definitions(gangway_cli PRIVATE GANGWAY_VERSION="${PROJECT_VERSION}")
  # These only parse flags and print, and optimising them doubles their build time.
  set_source_files_properties(cli/main.cpp cli/hosts_command.cpp cli/job_settings.cpp cli/status_command.cpp
    cli/probe_command.cpp PROPERTIES COMPILE_OPTIONS -O0)
  target_compile_options(gangway_cli PRIVATE $<$<CONFIG:Release>:-O2>)
  set_target_properties(gangway_cli PROPERTIES OUTPUT_NAME gangway)
  install(TARGETS gangway_cli)
endif()
