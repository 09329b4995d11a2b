#include <cstdio>

#include <gangway/cluster/environment.hpp>
#include <gangway/launch/processes.hpp>
#include <gangway/launch/threads.hpp>
#include <gangway/transport/automatic.hpp>
#include <gangway/transport/inproc.hpp>
#include <gangway/transport/shm.hpp>
#include <gangway/transport/tcp.hpp>

#include "workers.hpp"

namespace cli {
namespace {

namespace gw = gangway;

gw::any_transport transport_named(std::string_view name) {
  if (name == "inproc") return gw::any_transport::of<gw::transport::inproc>();
  if (name == "tcp") return gw::any_transport::of<gw::transport::tcp>();
  if (name == "shm") return gw::any_transport::of<gw::transport::shm>();
  return gw::any_transport::of<gw::transport::automatic>();
}

/// A failure that has been told. It is no `std::exception`, so the launchers pass it on without a word of their own.
struct reported_failure {};

int launch(const workers& job, const std::function<void(gw::process_group&)>& work) {
  const auto transport = transport_named(job.transport);
  const bool threads = job.transport == "inproc";
  if (gw::has_group_environment() && (!job.count || gw::detail::variable("WORLD_SIZE") == std::to_string(*job.count))) {
    if (threads) gw::detail::fail(gw::errc::invalid_argument, "inproc cannot join the processes of another launcher");
    auto group = gw::join_from_environment(transport);
    work(group);
    return 0;
  }
  const int count = job.count.value_or(1);
  if (!threads && count > 1) return gw::run_processes(transport, count, work);
  gw::run_threads(transport, count, work);
  return 0;
}

}  // namespace

int workers::run(const std::function<void(gw::process_group&)>& work) const {
  try {
    return launch(*this, [&](gw::process_group& group) {
      try {
        work(group);
      } catch (const gw::error& failure) {
        if (group.failure()) throw;
        // The group is sound, so this is bad input, which every member is told of, or rank 0's own output.
        if (group.rank() == 0) fmt::print(stderr, "gangway: {}\n", failure.what());
        throw reported_failure{};
      }
    });
  } catch (const reported_failure&) {
    return 1;
  }
}

}  // namespace cli
