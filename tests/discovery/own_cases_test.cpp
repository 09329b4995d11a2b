// Small cases for the behavior that follows Horovod and Slurm, derived from the rules in docs/discovery.md.
#include "case_checks.hpp"

namespace {

std::vector<cases::json_value> parse_cases(std::string_view json) {
  return cases::json_value::parse(json, "the cases").items();
}

}  // namespace

TEST_CASE("ranks, local ranks and cross ranks follow Horovod's rules") {
  const auto samples = parse_cases(R"([
    {"name": "the maximum leaves the last host partly used",
     "hosts": [["p", 3], ["q", 1], ["r", 2]], "min_np": 2, "max_np": 5,
     "slots": [["p", 0, 0, 0, 5, 3, 3], ["p", 1, 1, 0, 5, 3, 1], ["p", 2, 2, 0, 5, 3, 1],
               ["q", 3, 0, 1, 5, 1, 3], ["r", 4, 0, 2, 5, 1, 3]]},
    {"name": "cross ranks skip a host that lacks the local rank",
     "hosts": [["p", 1], ["q", 2], ["r", 2]], "min_np": 5, "max_np": null,
     "slots": [["p", 0, 0, 0, 5, 1, 3], ["q", 1, 0, 1, 5, 2, 3], ["q", 2, 1, 0, 5, 2, 2],
               ["r", 3, 0, 2, 5, 2, 3], ["r", 4, 1, 1, 5, 2, 2]]},
    {"name": "too few slots", "hosts": [["p", 1], ["q", 1]], "min_np": 3, "max_np": null, "error": true}])");
  for (const auto& sample : samples) cases::check_assignment(sample);
}

TEST_CASE("host order, the blacklist and cooldowns follow Horovod's rules") {
  // Cooldowns in the range [5, 25] last 10 to 15 s, then 20 to 25 s, and then exactly 25 s.
  const auto sequences = parse_cases(R"([
    {"name": "a permanent blacklist", "cooldown_range": null, "steps": [
      {"at": 0, "discover": {"p": 2}, "result": "added", "available_slots": 2, "order": [["p"]]},
      {"at": 1, "discover": {"q": 1, "p": 2}, "result": "added", "available_slots": 3, "order": [["p"], ["q"]]},
      {"at": 2, "discover": {"p": 2, "q": 1}, "result": "no_update", "available_slots": 3, "order": [["p"], ["q"]]},
      {"at": 3, "discover": {"p": 1, "q": 1}, "result": "removed", "available_slots": 2, "order": [["p"], ["q"]]},
      {"at": 4, "blacklist": "p", "available_slots": 1, "order": [["q"]]},
      {"at": 9999, "discover": {"p": 1, "r": 4}, "result": "mixed", "available_slots": 4, "order": [["r"]]}]},
    {"name": "growing cooldowns", "cooldown_range": [5, 25], "steps": [
      {"at": 0, "discover": {"p": 2, "q": 1}, "result": "added", "available_slots": 3, "order": [["p", "q"]]},
      {"at": 10, "blacklist": "p", "available_slots": 1, "order": [["q"]]},
      {"at": 19, "discover": {"p": 2, "q": 1}, "result": "no_update", "available_slots": 1, "order": [["q"]]},
      {"at": 26, "discover": {"p": 2, "q": 1}, "result": "added", "available_slots": 3, "order": [["q"], ["p"]]},
      {"at": 30, "blacklist": "p", "available_slots": 1, "order": [["q"]]},
      {"at": 49, "discover": {"p": 2, "q": 1}, "result": "no_update", "available_slots": 1, "order": [["q"]]},
      {"at": 56, "discover": {"p": 2, "q": 1}, "result": "added", "available_slots": 3, "order": [["q"], ["p"]]},
      {"at": 60, "blacklist": "p", "available_slots": 1, "order": [["q"]]},
      {"at": 84, "discover": {"p": 2, "q": 1}, "result": "no_update", "available_slots": 1, "order": [["q"]]},
      {"at": 85, "discover": {"p": 1, "q": 1}, "result": "mixed", "available_slots": 2, "order": [["q"], ["p"]]}]}])");
  const auto seed = GENERATE(range(0, 5));
  for (const auto& sequence : sequences) cases::check_host_sequence(sequence, seed);
}

TEST_CASE("host lists and task counts follow Slurm's notation") {
  const auto hostlists = parse_cases(R"([
    {"expr": "head,box[098-100,7]", "hosts": ["head", "box098", "box099", "box100", "box7"]},
    {"expr": "box[9-10] box9", "hosts": ["box9", "box10", "box9"]},
    {"expr": "row[3-4]u[05-06].lab", "hosts": ["row3u05.lab", "row3u06.lab", "row4u05.lab", "row4u06.lab"]},
    {"expr": "row[1-30]u[01-40]", "count": 1200, "first": "row1u01", "last": "row30u40"},
    {"expr": "box[6-4]", "error": true},
    {"expr": "box[4-6", "error": true}])");
  for (const auto& sample : hostlists) cases::check_hostlist(sample);

  const auto task_counts = parse_cases(R"json([
    {"expr": "6", "counts": [6]},
    {"expr": "5,12(x3),7(x2)", "counts": [5, 12, 12, 12, 7, 7]}])json");
  for (const auto& sample : task_counts) cases::check_task_counts(sample);
}
