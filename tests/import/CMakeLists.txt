# `gangway import`, as a user runs it. The files for the second test are written by NumPy and pyarrow themselves.
find_program(GANGWAY_PYTHON python3)
foreach(name edges features arrays)
  if(GANGWAY_PYTHON)
    add_test(NAME import.${name} COMMAND ${GANGWAY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
    set_tests_properties(import.${name} PROPERTIES
      ENVIRONMENT GANGWAY_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} TIMEOUT 600 SKIP_RETURN_CODE 77)
  else()
    gangway_add_skipped_test(import.${name} "needs python3")
  endif()
endforeach()
