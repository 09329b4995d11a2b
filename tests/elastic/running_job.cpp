#include <sstream>

#include <gangway/core/event_json.hpp>
#include <gangway/discovery/callable.hpp>
#include <gangway/discovery/fixed.hpp>
#include <gangway/elastic/driver.hpp>
#include <gangway/launch/process_launcher.hpp>

#include "elastic/running_job.hpp"
#include "support/processes.hpp"

namespace {

constexpr auto patience = 60s;
constexpr const char* subject = GANGWAY_BIN_DIR "/elastic_subject";

}  // namespace

bool is_right_answer(const std::string& published) {
  std::int64_t counted = 0;
  std::istringstream{published} >> counted;
  return counted > 0 && published == fmt::format("{} {}\n", counted, counted * (counted - 1) / 2);
}

gw::worker_result result_of(const gw::job_result& result, int pid) {
  const auto found = std::ranges::find(result.workers, pid, &gw::worker_result::pid);
  REQUIRE(found != result.workers.end());
  return *found;
}

running_job::running_job(gw::job_options options, const std::string& hosts, std::vector<std::string> behaviors,
                         bool any_program) {
  set_hosts(hosts);
  behaviors.insert(behaviors.begin(), folder.path());
  start(std::move(options), {.program = subject, .arguments = std::move(behaviors)}, any_program);
}

running_job::running_job(gw::job_options options, const std::string& hosts, const script& program) {
  set_hosts(hosts);
  start(std::move(options), {.program = "sh", .arguments = {"-c", program.text}, .folder = folder.path()}, true);
}

running_job::~running_job() = default;

void running_job::start(gw::job_options options, const gw::command& workers, bool any_program) {
  options.discovery_interval = 10ms;
  options.on_event = [this](const gw::event& what) {
    const std::scoped_lock lock{mutex_};
    events_.push_back(what);
    changed_.notify_all();
  };
  options.on_output = [this](const gw::worker_output& output) {
    const std::scoped_lock lock{mutex_};
    std::istringstream text{output.lines};
    for (std::string line; std::getline(text, line);) lines_.push_back(line);
    changed_.notify_all();
  };
  const gw::discovery::callable current_hosts{[this](gw::deadline until) {
    const std::scoped_lock lock{mutex_};
    return hosts_.empty() ? gw::host_list{} : gw::discovery::fixed{hosts_}.discover(until);
  }};
  const gw::command agent{.program = subject, .arguments = {folder.path()}};
  driver_ = std::make_unique<gw::driver>(
      std::move(options), gw::worker_source{current_hosts, gw::process_launcher(workers, agent), any_program});
}

void running_job::set_hosts(const std::string& hosts) {
  const std::scoped_lock lock{mutex_};
  hosts_ = hosts;
}

std::string running_job::record() const {
  std::string text;
  for (const gw::event& each : events_) text += to_json(each) + '\n';
  for (const std::string& line : lines_) text += line.substr(0, 200) + '\n';
  return text;
}

void running_job::wait_until(const std::string& what, const std::function<bool()>& holds) {
  std::unique_lock lock{mutex_};
  bool held = false;
  changed_.wait_for(lock, patience, [&] {
    held = holds();
    return held || (!events_.empty() && events_.back().name == "job_finished");
  });
  if (!held)
    throw std::runtime_error{fmt::format("timed out, or the job ended, while waiting for {}:\n{}", what, record())};
}

gw::event running_job::await(const std::string& name, const std::function<bool(const gw::event&)>& is_wanted) {
  gw::event found;
  wait_until(name, [&] {
    while (awaited_ < events_.size()) {
      found = events_[awaited_++];
      if (found.name == name && (!is_wanted || is_wanted(found))) return true;
    }
    return false;
  });
  return found;
}

running_job::pids running_job::await_formed(int size, const std::string& role) {
  const gw::event ready = await("generation_ready", [&](const gw::event& each) {
    return each.number("size") == size && each.text("role") == role;
  });
  return {ready.numbers("pids").begin(), ready.numbers("pids").end()};
}

running_job::pids running_job::await_group(int size, const std::string& role) {
  pids members = await_formed(size, role);
  std::unique_lock lock{mutex_};
  const auto generation = events_[awaited_ - 1].number("generation");
  lock.unlock();
  await_lines(fmt::format("generation {} has committed", generation), size);
  return members;
}

std::vector<std::string> running_job::await_lines(const std::string& part, std::size_t count) {
  std::vector<std::string> found;
  wait_until(fmt::format("{} lines with '{}'", count, part), [&] {
    found = lines_;
    std::erase_if(found, [&](const std::string& line) { return line.find(part) == std::string::npos; });
    return found.size() >= count;
  });
  return found;
}

std::vector<gw::event> running_job::events(const std::string& name) {
  const std::scoped_lock lock{mutex_};
  std::vector<gw::event> found = events_;
  std::erase_if(found, [&](const gw::event& each) { return each.name != name; });
  return found;
}

gw::job_result running_job::result() {
  wait_until("the end", [&] { return !events_.empty() && events_.back().name == "job_finished"; });
  const auto outcome = driver_->wait(patience);
  REQUIRE(outcome);
  for (const char* name : {"worker_started", "agent_started"}) {
    for (const gw::event& each : events(name)) CHECK(support::ends(static_cast<int>(each.number("pid")), 0s));
  }
  return *outcome;
}

gw::job_result running_job::finish() {
  folder.write("stop", "");
  gw::job_result outcome = result();
  INFO(record());
  CHECK(failure_of(outcome).empty());
  CHECK(is_right_answer(outcome.output));
  return outcome;
}

gw::job_status running_job::status() const { return driver_->status(); }
const std::string& running_job::address() const { return driver_->address(); }
const gw::secret& running_job::secret() const { return driver_->secret(); }
void running_job::preempt() { driver_->preempt(); }
void running_job::interrupt(int signal) { driver_->interrupt(signal); }
