gangway_add_folder_tests()
