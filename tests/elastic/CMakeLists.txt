gangway_add_test_program(elastic_subject subject.cpp)
gangway_add_folder_tests(running_job.cpp)
add_dependencies(elastic_tests elastic_subject)

set(include_folders "$<TARGET_PROPERTY:elastic_subject,INCLUDE_DIRECTORIES>")
add_test(NAME elastic.wrong_policies COMMAND_EXPAND_LISTS COMMAND
  ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -DGANGWAY_SEPARATE_COMPILATION
  "-I$<JOIN:$<FILTER:${include_folders},EXCLUDE,^/usr/include$>,;-I>"
  ${CMAKE_CURRENT_SOURCE_DIR}/wrong_policies.cxx)
set(expected_errors "")
foreach(member discover arm detect)
  string(APPEND expected_errors ".*(expression '[a-z]+\\.${member}\\([a-z]*\\)' is invalid|no member named '${member}')")
endforeach()
set_tests_properties(elastic.wrong_policies PROPERTIES
  ENVIRONMENT LC_ALL=C PASS_REGULAR_EXPRESSION "${expected_errors}" TIMEOUT 600)
