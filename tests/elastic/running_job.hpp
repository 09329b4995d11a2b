#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <gangway/core/secret.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/result.hpp>
#include <gangway/elastic/status.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace gangway {
class driver;
}

namespace gw = gangway;
using namespace std::chrono_literals;

/// Checks the output of `subject.cpp`, however long it ran: a count, and the sum of the numbers below it.
bool is_right_answer(const std::string& published);

/// A real driver in this process, with real agents and workers, and a log of its events and output.
class running_job {
 public:
  using pids = std::vector<int>;

  /// A program that does not use the library: a script for `sh`, run in the job's folder.
  struct script {
    std::string text;
  };

  /// The workers run `subject.cpp`, with `behaviors` as arguments.
  running_job(gw::job_options options, const std::string& hosts, std::vector<std::string> behaviors = {},
              bool any_program = false);
  running_job(gw::job_options options, const std::string& hosts, const script& program);
  ~running_job();

  const support::scratch folder;

  /// A list that is malformed makes discovery fail.
  void set_hosts(const std::string& hosts);

  /// Sends one worker a command of `subject.cpp`: "leave", "hang", "chatter" or "refuse".
  void tell(int pid, const std::string& command) const { folder.write(fmt::format("{}-{}", command, pid), ""); }

  /// Waits for the next matching event after the last one awaited. Each `await` call throws with the log on a timeout.
  gw::event await(const std::string& name, const std::function<bool(const gw::event&)>& is_wanted = nullptr);

  /// The pid of the next agent to start on that host.
  int await_agent(const std::string& host) {
    const auto is_there = [&](const gw::event& each) { return each.text("host") == host; };
    return static_cast<int>(await("agent_started", is_there).number("pid"));
  }

  /// The members, by rank, of the next group of this size to have formed.
  pids await_formed(int size, const std::string& role = "worker");

  /// The same, once all of them have made a commit in it.
  pids await_group(int size, const std::string& role = "worker");

  /// The lines that contain `part`, once there are `count` of them.
  std::vector<std::string> await_lines(const std::string& part, std::size_t count = 1);

  /// Waits for the end, and checks that no process is left.
  gw::job_result result();

  /// Lets the job finish, and checks that it succeeds with the right answer.
  gw::job_result finish();

  std::vector<gw::event> events(const std::string& name);
  gw::job_status status() const;
  const std::string& address() const;
  const gw::secret& secret() const;
  void preempt();
  void interrupt(int signal);

 private:
  void start(gw::job_options options, const gw::command& workers, bool any_program);
  void wait_until(const std::string& what, const std::function<bool()>& holds);
  std::string record() const;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string hosts_;
  std::vector<gw::event> events_;
  std::vector<std::string> lines_;
  std::size_t awaited_ = 0;
  std::unique_ptr<gw::driver> driver_;
};

/// How the worker with this pid ended.
gw::worker_result result_of(const gw::job_result& result, int pid);

inline std::string failure_of(const gw::job_result& result) { return result.failure ? result.failure->what() : ""; }
