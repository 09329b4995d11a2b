# The Python package, as python/gangway in the build folder, with the shared library and the command inside.
set(package ${PROJECT_BINARY_DIR}/python/gangway)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/gangway gangway/*.py gangway/py.typed)

set(copies "")
macro(copy_into_package from to)
  add_custom_command(OUTPUT ${package}/${to} DEPENDS ${from} COMMAND ${CMAKE_COMMAND} -E copy ${from} ${package}/${to} VERBATIM)
  list(APPEND copies ${package}/${to})
endmacro()

foreach(source IN LISTS sources)
  copy_into_package(${CMAKE_CURRENT_SOURCE_DIR}/gangway/${source} ${source})
endforeach()
copy_into_package($<TARGET_FILE:gangway_c> libgangway.so)
copy_into_package($<TARGET_FILE:gangway_cli> bin/gangway)
add_custom_target(gangway_python ALL DEPENDS ${copies})
add_dependencies(gangway_python gangway_c gangway_cli)
