# A program that is timed, so optimised in every build type.
function(gangway_add_benchmark name)
  gangway_add_program(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${name} PRIVATE -O2)
  target_compile_definitions(${name} PRIVATE NDEBUG GANGWAY_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endfunction()

# Each source file here is a whole program, built as bin/bench_<name>.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  gangway_add_benchmark(bench_${name} ${source})
endforeach()

# One that needs more, such as a peer's library, has a folder of its own.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
