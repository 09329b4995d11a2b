# Never built: it gives clang-tidy the flags for the two units that .ci/lint writes.
set(units ${CMAKE_CURRENT_BINARY_DIR}/tests.cpp ${CMAKE_CURRENT_BINARY_DIR}/programs.cpp)
file(TOUCH ${units})
add_library(lint_units OBJECT EXCLUDE_FROM_ALL ${units})
target_link_libraries(lint_units PRIVATE gangway::gangway gangway_checks $<TARGET_NAME_IF_EXISTS:gangway::curl>
  $<TARGET_NAME_IF_EXISTS:gangway::parquet>)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/tests.cpp PROPERTIES COMPILE_DEFINITIONS GANGWAY_SEPARATE_COMPILATION)
target_include_directories(lint_units PRIVATE ${PROJECT_SOURCE_DIR}/tests)
# In the units, a `main` that leaves out its `return` is an ordinary function. g++ checks the others.
target_compile_options(lint_units PRIVATE -UNDEBUG -Wno-return-type)

# The programs' own definitions are all texts, whose values do not matter here.
file(GLOB_RECURSE lists ${PROJECT_SOURCE_DIR}/tests/CMakeLists.txt ${PROJECT_SOURCE_DIR}/examples/CMakeLists.txt)
foreach(list IN LISTS lists)
  file(READ ${list} text)
  string(REGEX MATCHALL "[A-Z_]+=\"" names "${text}")
  list(TRANSFORM names APPEND "text\"")
  target_compile_definitions(lint_units PRIVATE ${names})
endforeach()
