gangway_add_folder_tests()
add_subdirectory(kernels)
