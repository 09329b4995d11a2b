# Each source file here is a whole program, built as bin/example_<name>.
file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(example IN LISTS examples)
  cmake_path(GET example STEM name)
  gangway_add_program(example_${name} ${example})
endforeach()
