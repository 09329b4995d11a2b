gangway_add_test_program(simulate simulate.cpp)

add_test(NAME sim.seeds COMMAND simulate seeds 1 1000)
# Rare cases that the first thousand seeds do not cover.
add_test(NAME sim.own_error_before_its_exit_status COMMAND simulate seeds 6947 1)
add_test(NAME sim.stuck_while_forming COMMAND simulate seeds 83630 1)
add_test(NAME sim.broken_rules COMMAND simulate broken-rules)
add_test(NAME sim.scale COMMAND simulate scale 2000)
set_tests_properties(sim.seeds sim.broken_rules sim.scale PROPERTIES TIMEOUT 600)
