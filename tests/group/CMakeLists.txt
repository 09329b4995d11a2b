gangway_add_folder_tests(transports.cpp launched.cpp member_processes.cpp)
set_tests_properties(group.collectives group.shm_collectives group.diagnosis group.generations group.messages group.mpi_calls group.store
  group.transports PROPERTIES LABELS tsan)

add_test(NAME group.own_transport COMMAND example_own_transport)
set_tests_properties(group.own_transport PROPERTIES TIMEOUT 300 PASS_REGULAR_EXPRESSION "5 members add up to 10\n")
