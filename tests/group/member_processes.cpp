#include <sstream>

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/store/tcp.hpp>

#include "group/checked_call.hpp"
#include "group/member_processes.hpp"

namespace support {
namespace {

constexpr const char* settings_variable = "GANGWAY_TEST_MEMBER";

void refuse_reading_others_memory() {
  std::array<sock_filter, 7> rule{{
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
      {BPF_JMP | BPF_JEQ | BPF_K, 3, 0, SYS_process_vm_readv},
      // Also deny their files in /proc, the only ones that are opened with O_PATH.
      {BPF_JMP | BPF_JEQ | BPF_K, 0, 3, SYS_openat},
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, args[2])},
      {BPF_JMP | BPF_JSET | BPF_K, 0, 1, O_PATH},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EPERM},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
  }};
  const sock_fprog filter{rule.size(), rule.data()};
  EXPECT(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

void tell(const std::string& line) {
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

/// Rank 0 waits in the shared region, in an allreduce that no other member calls.
void wait_alone(gw::process_group& group) {
  std::vector<int> data(1000);
  group.allreduce(data, gw::sum);
  if (group.rank() == 0) group.allreduce(data, gw::sum);
  group.receive(gw::anyone, data);
}

[[noreturn]] void repeat_call(gw::process_group& group, const member_plan& plan) {
  std::mt19937_64 random{plan.seed};
  for (bool first = true;; first = false) {
    const auto* call = std::ranges::find(all_calls, plan.call, &named_call::name);
    const bool mixed = call == all_calls.end();
    if (mixed) call = &all_calls[random() % all_calls.size()];
    checked_call next{group, std::mt19937_64{random()}, mixed ? plan.length >> random() % 12 : plan.length,
                      random() % 4 == 0};
    (next.*call->make)();
    if (first) tell("running");
    if (std::array room{0}; plan.call == "idle") group.receive(gw::anyone, room);
    if (plan.call == "lonely") wait_alone(group);
  }
}

}  // namespace

member_processes::member_processes(const member_plan& plan) {
  gw::command again = gw::this_program();
  again.arguments = {"a member process"};
  again.output = gw::stream::pipe;
  for (int rank = 0; rank < plan.size; ++rank) {
    again.environment[settings_variable] = fmt::format(
        "{} {} {} {} {} {} {} {} {} {} {:d}", rank, store_.port(), secret_.reveal(), plan.transport, plan.call,
        plan.size, plan.length, plan.seed, plan.timeout.count(), plan.heartbeat_timeout.count(), plan.memory_private);
    gw::detail::child_process started{again};
    gw::detail::output_pipe output{started.take_output()};
    members_.push_back({std::move(started), std::move(output)});
  }
  for (running& each : members_) {
    // Skip anything that Catch2 prints first.
    for (std::string line; line != "running";) {
      line = each.next_line();
      expect(!line.starts_with("ended"), line, __FILE__, __LINE__);
    }
  }
}

member_outcome member_processes::outcome_of(int rank) {
  std::istringstream line{members_[rank].next_line()};
  std::string word;
  int code = 0;
  gw::duration::rep when = 0;
  member_outcome outcome{};
  line >> word >> code >> outcome.blamed >> when >> std::ws;
  expect(word == "ended" && std::getline(line, outcome.message), line.str(), __FILE__, __LINE__);
  outcome.code = static_cast<gw::errc>(code);
  outcome.when += gw::duration{when};
  EXPECT(members_[rank].process.wait(60s) == gw::exit_status{});
  return outcome;
}

std::string member_processes::running::next_line() {
  for (const gw::deadline until{60s}; unread.find('\n') == std::string::npos; output.read_into(unread)) {
    EXPECT(output.get() >= 0 && gw::detail::wait_for_any({output.get()}, until));
  }
  const std::size_t end = unread.find('\n');
  return std::exchange(unread, unread.substr(end + 1)).substr(0, end);
}

}  // namespace support

TEST_CASE("a member process", "[.]") {
  const char* const given = std::getenv(support::settings_variable);
  REQUIRE(given != nullptr);
  std::istringstream settings{given};
  int rank = 0;
  std::uint16_t port = 0;
  std::string secret;
  support::member_plan plan;
  std::int64_t timeout = 0;
  std::int64_t heartbeat_timeout = 0;
  settings >> rank >> port >> secret >> plan.transport >> plan.call >> plan.size >> plan.length >> plan.seed >>
      timeout >> heartbeat_timeout >> plan.memory_private;
  if (plan.memory_private) support::refuse_reading_others_memory();

  const gw::membership self{.rank = rank,
                            .size = plan.size,
                            .secret = gw::secret{secret},
                            .host = plan.transport == "automatic" && rank >= 3 ? "far" : "near",
                            .options = {timeout * 1ms, heartbeat_timeout * 1ms}};
  gw::store::tcp store{self.address, port, self.secret, 60s};
  auto group = gw::form_group(support::transport_named(plan.transport), self, store);
  try {
    support::repeat_call(group, plan);
  } catch (const gw::error& cause) {
    support::tell(fmt::format("ended {} {} {} {}", static_cast<int>(cause.code()), cause.rank().value_or(-1),
                              gw::clock::now().time_since_epoch().count(), cause.what()));
    // Exit without leaving the group: that is when the others are most likely to blame the wrong member.
    std::_Exit(0);
  }
}
