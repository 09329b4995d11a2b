# What users may have stored with a release. That release wrote the files in its folder here: never rewrite them.
gangway_add_folder_tests()

find_program(GANGWAY_PYTHON python3)
if(GANGWAY_PYTHON)
  add_test(NAME stored.graphs COMMAND ${GANGWAY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/graphs_test.py)
  set_tests_properties(stored.graphs PROPERTIES ENVIRONMENT GANGWAY_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} TIMEOUT 600)
else()
  gangway_add_skipped_test(stored.graphs "needs python3")
endif()
