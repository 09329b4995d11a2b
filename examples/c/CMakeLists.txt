# The C interface, as lib/libgangway.so, and its example.
add_library(gangway_c SHARED calls.cpp errors.cpp group.cpp sampler.cpp worker.cpp worker_thread.cpp)
add_library(gangway::c ALIAS gangway_c)
target_link_libraries(gangway_c PRIVATE gangway::compiled gangway_checks)
target_include_directories(gangway_c INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
# Only the C names are exported, so that a process can hold another copy of fmt or Asio, as PyTorch's does.
target_link_options(gangway_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gangway_c PROPERTIES OUTPUT_NAME gangway SOVERSION 0 INSTALL_RPATH_USE_LINK_PATH ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(GANGWAY_INSTALL)
  # Optional, because a build with the tests has this target even for someone who has built only the command.
  install(TARGETS gangway_c OPTIONAL COMPONENT c)
  install(FILES gangway.h TYPE INCLUDE COMPONENT c)
endif()

if(GANGWAY_BUILD_EXAMPLES OR GANGWAY_BUILD_TESTS)
  enable_language(C)
  add_executable(example_count_primes count_primes.c)
  target_link_libraries(example_count_primes PRIVATE gangway::c gangway_checks)
  set_target_properties(example_count_primes PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
endif()
