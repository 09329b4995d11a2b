# All the fuzz targets as one program. run.sh builds and runs it.
if(GANGWAY_SANITIZE MATCHES fuzzer-no-link)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  gangway_add_test_program(fuzz ${sources})
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
