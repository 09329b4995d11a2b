gangway_add_folder_tests()
# UBSan's vptr check opens a pipe, and reports a false error when a test has used up the file descriptors.
set_target_properties(limits_tests PROPERTIES GANGWAY_NO_SANITIZE vptr)
