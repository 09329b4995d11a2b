gangway_add_test_program(state_subject subject.cpp)
gangway_add_folder_tests()
add_dependencies(state_tests state_subject)

find_program(GANGWAY_PYTHON python3)
if(GANGWAY_PYTHON)
  add_test(NAME state.refusals COMMAND ${GANGWAY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/refusals_test.py
    ${CMAKE_CXX_COMPILER} -std=c++20 -DGANGWAY_SEPARATE_COMPILATION -I${PROJECT_SOURCE_DIR}/include
    "-I$<JOIN:$<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>,;-I>" COMMAND_EXPAND_LISTS)
else()
  gangway_add_skipped_test(state.refusals "needs python3")
endif()
