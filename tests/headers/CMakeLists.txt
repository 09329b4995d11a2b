# The target check_headers compiles each public header alone, in both modes, with warnings as errors.
add_custom_target(check_headers)

set(sources "")
foreach(root ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/transports)
  file(GLOB_RECURSE headers RELATIVE ${root} CONFIGURE_DEPENDS ${root}/*.hpp)
  list(FILTER headers EXCLUDE REGEX "/detail/|/src\\.hpp$")
  if(NOT TARGET gangway::curl)
    list(FILTER headers EXCLUDE REGEX "/(etcd|kubernetes)\\.hpp$")
  endif()
  if(NOT TARGET gangway::archive)
    list(FILTER headers EXCLUDE REGEX "/archive\\.hpp$")
  endif()
  if(NOT TARGET gangway::parquet)
    list(FILTER headers EXCLUDE REGEX "/parquet\\.hpp$")
  endif()
  foreach(header IN LISTS headers)
    file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
    list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
  endforeach()
endforeach()

foreach(mode compiled header_only)
  add_library(check_headers_${mode} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(check_headers_${mode} PRIVATE gangway::gangway gangway_checks Catch2::Catch2
    $<TARGET_NAME_IF_EXISTS:gangway::curl> $<TARGET_NAME_IF_EXISTS:gangway::archive>
    $<TARGET_NAME_IF_EXISTS:gangway::parquet>)
  target_compile_options(check_headers_${mode} PRIVATE -O0 -UNDEBUG -Werror)
  add_dependencies(check_headers check_headers_${mode})
endforeach()
target_compile_definitions(check_headers_compiled PRIVATE GANGWAY_SEPARATE_COMPILATION)
# The other mode finds a header's missing includes, so this one can take others' headers precompiled.
target_precompile_headers(check_headers_header_only PRIVATE dependencies.hpp)
