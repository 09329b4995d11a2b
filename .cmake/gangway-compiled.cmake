# gangway::compiled: the runtime as a static library. The project that links it builds it, with its own compiler and
# flags, so an installed Gangway stays independent of both.

# Each unit is NAME=PATTERN, and takes the .ipp files that match and that no earlier unit took. More units would parse
# the same headers more often; fewer would leave cores idle and slow down a rebuild.
set(_gangway_units
  "curl=/http/|etcd|kubernetes"
  "testing=^testing/"
  "import=^graph/(import|detail/import/)"
  "graph_files=^graph/(metadata|detail/(formats|io)/)"
  "graph_jobs=^graph/"
  "lookup=^lookup/"
  "group=^(group|transport)/"
  "placement=^(placement|probe)/"
  "driver_machine=^elastic/(validate|detail/driver/(driver_machine|state/|membership/|scheduling/|services/))"
  "driver=^elastic/(driver|query_status|detail/(driver|trace|io|protocol)/)"
  "worker=^elastic/"
  "local_launch=^launch/(threads|processes|detail/(local_ranks|exit_worker))"
  "launch=^(launch/|job)"
  "store=^(net|store|cluster)/"
  "core=.")

# Usage: _gangway_add_compiled(WITH_CURL FOLDER...), where each folder holds a part of the tree under gangway/.
function(_gangway_add_compiled with_curl)
  set(files "")
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE found RELATIVE "${folder}/gangway" CONFIGURE_DEPENDS "${folder}/gangway/*.ipp")
    list(APPEND files ${found})
  endforeach()

  add_library(gangway_compiled STATIC EXCLUDE_FROM_ALL)
  add_library(gangway::compiled ALIAS gangway_compiled)
  foreach(unit IN LISTS _gangway_units)
    string(REGEX MATCH "^([^=]+)=(.+)$" unit "${unit}")
    set(name ${CMAKE_MATCH_1})
    set(pattern "${CMAKE_MATCH_2}")
    set(lines ${files})
    list(FILTER lines INCLUDE REGEX "${pattern}")
    list(FILTER files EXCLUDE REGEX "${pattern}")
    if(with_curl OR NOT name STREQUAL "curl")
      list(TRANSFORM lines REPLACE "^(.+)$" "#include <gangway/\\1>\n")
      list(JOIN lines "" text)
      set(source "${CMAKE_CURRENT_BINARY_DIR}/gangway_units/${name}.cpp")
      file(CONFIGURE OUTPUT "${source}" CONTENT "${text}")
      target_sources(gangway_compiled PRIVATE "${source}")
    endif()
  endforeach()

  target_link_libraries(gangway_compiled PUBLIC gangway::gangway PRIVATE $<$<BOOL:${with_curl}>:libcurl::headers>)
  target_compile_definitions(gangway_compiled PUBLIC GANGWAY_SEPARATE_COMPILATION)
  # A shared library can link it too, and its functions can still be inlined into each other.
  set_target_properties(gangway_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_SCAN_FOR_MODULES OFF UNITY_BUILD OFF)
  target_compile_options(gangway_compiled PRIVATE -fno-semantic-interposition)
endfunction()
