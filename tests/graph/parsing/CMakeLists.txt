# The text parser's fast path, with each SIMD kernel.
set(source ${CMAKE_CURRENT_SOURCE_DIR}/check_parsing.cpp)
add_executable(check_parsing ${source})
target_link_libraries(check_parsing PRIVATE gangway::headers gangway_checks)
target_compile_options(check_parsing PRIVATE -O2)
add_test(NAME graph.parsing COMMAND check_parsing)

# A separate program, since it replaces operator new. Clang's ThreadSanitizer does not allow that.
if(NOT GANGWAY_SANITIZE MATCHES thread)
  gangway_add_test_program(check_reading_allocations allocations.cpp)
  add_test(NAME graph.allocations COMMAND check_reading_allocations)
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  gangway_add_neon_test(graph.parsing_neon ${source})
endif()
