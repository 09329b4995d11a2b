set(GANGWAY_SHARED_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
  "Answers recorded from other systems; the tests that read them are skipped without it")

find_package(Catch2 REQUIRED)

# How a test's own code is compiled. The runtime that it links is optimised fully.
add_library(gangway_test_settings INTERFACE)
target_link_libraries(gangway_test_settings INTERFACE gangway::compiled gangway_checks)
target_compile_options(gangway_test_settings INTERFACE $<$<CONFIG:Release>:-Og> -UNDEBUG)
target_include_directories(gangway_test_settings INTERFACE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(gangway_test_settings INTERFACE
  GANGWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  GANGWAY_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  GANGWAY_SHARED_DATA="${GANGWAY_SHARED_DATA}")

# Catch2 and the standard library take longer to parse than most tests do.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(gangway_precompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(gangway_precompiled PRIVATE gangway_test_settings Catch2::Catch2)
target_precompile_headers(gangway_precompiled PRIVATE support/precompiled.hpp)

# A test, or a program that tests start.
function(gangway_add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE gangway_test_settings)
  target_precompile_headers(${name} REUSE_FROM gangway_precompiled)
endfunction()

# Builds this folder's *_test.cpp, and any further sources given, as bin/<folder>_tests. Each file is one CTest test.
function(gangway_add_folder_tests)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  gangway_add_test_program(${folder}_tests ${sources} ${ARGN})
  target_link_libraries(${folder}_tests PRIVATE Catch2::Catch2WithMain)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    string(REGEX REPLACE "_test$" "" name ${stem})
    add_test(NAME ${folder}.${name} COMMAND ${folder}_tests --filenames-as-tags "[#${stem}]")
    # Catch2 v2 has no skipping, so support/catch.hpp prints this mark; a failure in the same file must still fail.
    set_tests_properties(${folder}.${name} PROPERTIES
      TIMEOUT 1200 SKIP_REGULAR_EXPRESSION "SKIPPED: .*(All tests passed|assertions: - none -)")
  endforeach()
endfunction()

function(gangway_add_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")
endfunction()

# Builds a program that needs only the headers for AArch64, and runs it under QEMU with the argument `neon`.
function(gangway_add_neon_test name source)
  find_program(GANGWAY_AARCH64_CXX aarch64-linux-gnu-g++)
  find_program(GANGWAY_QEMU_AARCH64 qemu-aarch64)
  if(NOT GANGWAY_AARCH64_CXX OR NOT GANGWAY_QEMU_AARCH64)
    gangway_add_skipped_test(${name} "needs g++-aarch64-linux-gnu and qemu-user")
    return()
  endif()
  cmake_path(GET source STEM stem)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${stem}_aarch64)
  add_custom_command(OUTPUT ${program} DEPENDS ${source} DEPFILE ${program}.d VERBATIM
    COMMAND ${GANGWAY_AARCH64_CXX} -std=c++20 -O1 -Wall -Wextra -static -MD -MF ${program}.d
      -I${PROJECT_SOURCE_DIR}/include ${source} -o ${program})
  add_custom_target(${stem}_neon ALL DEPENDS ${program})
  add_test(NAME ${name} COMMAND ${GANGWAY_QEMU_AARCH64} ${program} neon)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER folders EXCLUDE REGEX "/bench/CMakeLists.txt$")
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
