gangway_add_folder_tests()
gangway_add_test_program(graph_scenario scenario.cpp)

# The command again, but a test can hold it in mid-run with a read_gate, or strike it in a chosen system call.
gangway_add_test_program(gangway_gated gated_reads.cpp injected_faults.cpp)
target_link_libraries(gangway_gated PRIVATE gangway_cli_objects)
target_link_options(gangway_gated PRIVATE LINKER:--wrap=pread,--wrap=write,--wrap=rename)

add_dependencies(graph_tests gangway_cli gangway_gated graph_scenario example_elastic_cut
  example_breadth_first_search example_page_rank)
add_subdirectory(parsing)
add_subdirectory(parquet)

if(GANGWAY_SANITIZE)
  set_tests_properties(graph.descriptors graph.resource_limits PROPERTIES ENVIRONMENT GANGWAY_SANITIZED=1)
endif()
