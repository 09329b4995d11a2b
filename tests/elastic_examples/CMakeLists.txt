gangway_add_folder_tests()

# These examples again, unchanged, but a test can hold them in mid-run with an output_gate.
add_library(gated_output OBJECT gated_output.cpp)
foreach(name elastic_training jacobi parameter_server recommender)
  gangway_add_program(gated_${name} "${PROJECT_SOURCE_DIR}/examples/${name}.cpp")
  target_link_libraries(gated_${name} PRIVATE gated_output)
  add_dependencies(elastic_examples_tests gated_${name})
endforeach()

add_dependencies(elastic_examples_tests example_elastic_training example_recommender example_own_discovery example_embedded_service)
