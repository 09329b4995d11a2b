# How the project's own programs are built: the command, the examples, the tests and the benchmarks.
if(library_lacks)
  message(FATAL_ERROR "Gangway's programs need these, which were not found: ${library_lacks}. "
    "To install only the headers, give -DGANGWAY_BUILD_TESTS=OFF -DGANGWAY_BUILD_CLI=OFF.")
endif()

if(NOT DEFINED CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 20)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Warnings and sanitizers for the project's own programs. Users of the library never get them.
add_library(gangway_checks INTERFACE)
target_compile_options(gangway_checks INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
  $<$<BOOL:${GANGWAY_WARNINGS_AS_ERRORS}>:-Werror>
  # g++ 12 reports these inside the standard library and Asio, depending on what it inlines.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized -Wno-tsan -Wno-error=invalid-pch>
  # Collecting garbage less often takes a tenth off g++'s time, for a sixth more memory.
  $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)
if(GANGWAY_SANITIZE)
  # A target names in this property a check that it cannot take. Its own options would come too early to count.
  set(spared $<TARGET_PROPERTY:GANGWAY_NO_SANITIZE>)
  target_compile_options(gangway_checks INTERFACE -fsanitize=${GANGWAY_SANITIZE}
    $<$<BOOL:${spared}>:-fno-sanitize=${spared}> -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  # UBSan's vptr check opens a pipe, and reports a false error when a test has used up the file descriptors.
  target_compile_options(gangway_checks INTERFACE -fno-sanitize=vptr)
  target_compile_definitions(gangway_checks INTERFACE _GLIBCXX_ASSERTIONS)
  target_link_options(gangway_checks INTERFACE -fsanitize=${GANGWAY_SANITIZE})
endif()

# The project's programs share one optimised runtime, so the tests run the code that the command ships.
target_link_libraries(gangway_compiled PRIVATE gangway_checks)
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Spares a build of one test program the rest of the runtime. The linker drops the functions that would need it.
set(GANGWAY_ONLY_UNITS "" CACHE STRING "Build only the runtime's units that match, such as core|store|group")
if(GANGWAY_ONLY_UNITS)
  get_target_property(units gangway_compiled SOURCES)
  list(FILTER units INCLUDE REGEX "/(${GANGWAY_ONLY_UNITS})\\.cpp$")
  set_target_properties(gangway_compiled PROPERTIES SOURCES "${units}")
  target_compile_options(gangway_checks INTERFACE -ffunction-sections -fdata-sections)
  target_link_options(gangway_checks INTERFACE LINKER:--gc-sections)
endif()

function(gangway_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE gangway::compiled gangway_checks)
endfunction()
