# A separate program, so that the other tests do not load Arrow.
if(TARGET gangway::parquet)
  gangway_add_test_program(parquet_tests parquet_test.cpp)
  target_link_libraries(parquet_tests PRIVATE gangway::parquet Catch2::Catch2WithMain)
  add_test(NAME graph.parquet COMMAND parquet_tests)
else()
  add_test(NAME graph.parquet COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: needs Arrow (-DParquet_ROOT=PREFIX)")
  set_tests_properties(graph.parquet PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")
endif()
