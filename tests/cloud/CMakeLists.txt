# The program that tests/engines/etcd_test.py and kubernetes_test.py send commands to.
if(TARGET gangway::curl)
  gangway_add_test_program(cloud_subject subject.cpp member.cpp)
  target_link_libraries(cloud_subject PRIVATE gangway::curl)
endif()
