gangway_add_test_program(simulate simulate.cpp)

add_test(NAME sim.seeds COMMAND simulate seeds 1 1000)
add_test(NAME sim.broken_rules COMMAND simulate broken-rules)
add_test(NAME sim.scale COMMAND simulate scale 2000)
set_tests_properties(sim.seeds sim.broken_rules sim.scale PROPERTIES TIMEOUT 600)
set_tests_properties(sim.broken_rules PROPERTIES LABELS long)
