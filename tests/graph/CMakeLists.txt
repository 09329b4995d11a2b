gangway_add_folder_tests()
gangway_add_test_program(graph_scenario scenario.cpp)
add_dependencies(graph_tests gangway_cli graph_scenario example_elastic_cut)
add_subdirectory(parsing)
add_subdirectory(parquet)

if(GANGWAY_SANITIZE)
  set_tests_properties(graph.descriptors graph.scarcity PROPERTIES ENVIRONMENT GANGWAY_SANITIZED=1)
endif()
