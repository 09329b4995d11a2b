# The library's targets. They name their dependencies whether or not those are here, which is an error only for a program
# that links them. So the headers alone need nothing, and what is installed does not depend on this machine.

# The headers with no dependency attached: enough for range_index and id_map.
add_library(gangway_headers INTERFACE)
add_library(gangway::headers ALIAS gangway_headers)
target_compile_features(gangway_headers INTERFACE cxx_std_20)
set(folders $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/transports>)
if(PROJECT_IS_TOP_LEVEL)
  target_include_directories(gangway_headers INTERFACE ${folders})
else()
  target_include_directories(gangway_headers SYSTEM INTERFACE ${folders})
endif()

add_library(gangway INTERFACE)
add_library(gangway::gangway ALIAS gangway)
target_link_libraries(gangway INTERFACE gangway::headers
  Threads::Threads asio::asio OpenSSL::SSL OpenSSL::Crypto fmt::fmt range-v3::range-v3 simdjson::simdjson xxhash::headers
  ${CMAKE_DL_LIBS})
# Asio 1.22 does not recognise clang's coroutines by itself.
target_compile_definitions(gangway INTERFACE $<$<CXX_COMPILER_ID:Clang>:ASIO_HAS_CO_AWAIT=1>)
_gangway_find_dependencies(library library_lacks)
if(library_lacks)
  message(STATUS "Gangway: only gangway::headers can be linked here. Not found: ${library_lacks}")
endif()

# For etcd and Kubernetes.
add_library(gangway_curl INTERFACE)
target_link_libraries(gangway_curl INTERFACE gangway::gangway libcurl::headers)
_gangway_find_dependencies(curl curl_lacks)
if(NOT curl_lacks)
  add_library(gangway::curl ALIAS gangway_curl)
elseif(NOT library_lacks)
  message(STATUS "Gangway: no etcd or Kubernetes. Not found: ${curl_lacks}")
endif()

if(NOT library_lacks)
  string(COMPARE EQUAL "${curl_lacks}" "" with_curl)
  _gangway_add_compiled(${with_curl} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/transports)
endif()

# For compressed graph files.
add_library(gangway_archive INTERFACE)
target_link_libraries(gangway_archive INTERFACE gangway::gangway libarchive::headers)
_gangway_find_dependencies(archive archive_lacks)
if(NOT archive_lacks)
  add_library(gangway::archive ALIAS gangway_archive)
elseif(NOT library_lacks)
  message(STATUS "Gangway: no compressed graph files. Not found: ${archive_lacks}")
endif()

# For Parquet graph files. Give Arrow's prefix as Parquet_ROOT: on CMAKE_PREFIX_PATH, the OpenSSL and libcurl that conda
# keeps there would replace the system's in every target.
add_library(gangway_parquet INTERFACE)
target_link_libraries(gangway_parquet INTERFACE gangway::gangway Parquet::parquet_shared)
# Arrow may bring a newer libstdc++ than the compiler's. The loader then finds it, but the linker does not.
target_link_options(gangway_parquet INTERFACE LINKER:--allow-shlib-undefined)
_gangway_find_dependencies(parquet parquet_lacks)
if(NOT parquet_lacks)
  add_library(gangway::parquet ALIAS gangway_parquet)
elseif(Parquet_ROOT AND PROJECT_IS_TOP_LEVEL)
  message(FATAL_ERROR "Parquet_ROOT is ${Parquet_ROOT}, but these were not found: ${parquet_lacks}")
endif()
