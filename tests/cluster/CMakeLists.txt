gangway_add_folder_tests()

# For the tests in ../engines.
gangway_add_test_program(launched_member launched_member.cpp)
gangway_add_test_program(plain_store_client plain_store_client.cpp)
gangway_add_test_program(marked_job marked_job.cpp)
