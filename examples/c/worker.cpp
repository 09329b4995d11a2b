// The calls of an elastic worker.
#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "worker_thread.hpp"

namespace gw = gangway;
using namespace c_api;

struct gangway_worker {
  std::shared_ptr<worker_thread> loop;  ///< Shared with the thread, which may outlive this handle while it connects.
  std::thread thread;
};

namespace {

worker_thread& loop_of(gangway_worker* worker) { return *required(worker, "worker").loop; }

std::vector<gangway_bytes> checked_parts(const gangway_bytes* parts, std::size_t count) {
  if (count == 0) return {};
  std::vector<gangway_bytes> all{&required(parts, "parts"), parts + count};
  for (const gangway_bytes& part : all) {
    if (part.data == nullptr && part.size != 0) refuse("a part of a state cannot be NULL unless it is empty");
  }
  return all;
}

gw::checkpoint_options checkpoints_from(const gangway_state_options& given) {
  gw::checkpoint_options options;
  if (given.folder != nullptr) options.folder = given.folder;
  if (given.interval_seconds != 0) options.interval = duration_of(given.interval_seconds);
  if (given.identity != nullptr) options.identity = given.identity;
  if (given.take_rank_0) options.replicas = gw::replica_check::take_rank_0;
  return options;
}

std::exception_ptr exception_for(gangway_status outcome, const char* message) {
  if (outcome == GANGWAY_OK) return nullptr;
  if (outcome == GANGWAY_ROSTER_CHANGE) return std::make_exception_ptr(gw::roster_change{});
  if (outcome < GANGWAY_OK || outcome > GANGWAY_IO) {
    refuse(fmt::format("gangway_end_generation: no work can end with the status {}", static_cast<int>(outcome)));
  }
  return std::make_exception_ptr(
      gw::error{static_cast<gw::errc>(outcome), message != nullptr ? message : gangway_error_message()});
}

}  // namespace

gangway_status gangway_join(const gangway_bytes* parts, size_t count, const gangway_state_options* options,
                            gangway_worker** worker) {
  return guarded([&] {
    gangway_worker*& result = required(worker, "worker");
    const auto pieces = checked_parts(parts, count);
    std::vector<std::byte> initial(saved_bytes::size_of(pieces));
    saved_bytes::concatenate(pieces, initial.data());
    auto joining = std::make_unique<gangway_worker>();
    joining->loop = std::make_shared<worker_thread>(
        std::move(initial), checkpoints_from(options != nullptr ? *options : gangway_state_options{}));
    if (static std::atomic_flag has_joined; has_joined.test_and_set()) {
      refuse("this process has already been a worker, and can join only once; do all its work in one elastic loop");
    }
    joining->thread = std::thread{&worker_thread::run, joining->loop};
    result = joining.release();
  });
}

gangway_status gangway_next_generation(gangway_worker* worker, double seconds, gangway_group** group) {
  return guarded([&] { return loop_of(worker).next_generation(duration_of(seconds), required(group, "group")); });
}

gangway_status gangway_end_generation(gangway_worker* worker, gangway_status outcome, const char* message) {
  return guarded([&] { loop_of(worker).end_generation(exception_for(outcome, message)); });
}

gangway_status gangway_restore(gangway_worker* worker, gangway_bytes* state) {
  return guarded([&] { required(state, "state") = loop_of(worker).restore(); });
}

gangway_status gangway_commit(gangway_worker* worker, const gangway_bytes* parts, size_t count, bool durable,
                              gangway_request** started) {
  return guarded([&] {
    auto request = std::make_unique<gangway_request>();
    request->commit = loop_of(worker).commit(checked_parts(parts, count), durable);
    if (started == nullptr) return request->commit.get();
    *started = request.release();
  });
}

gangway_status gangway_preempt(gangway_worker* worker) {
  return guarded([&] { loop_of(worker).preempt(); });
}

void gangway_leave(gangway_worker* worker) {
  if (worker == nullptr) return;
  guarded([&] {
    worker->loop->cancel() ? worker->thread.join() : worker->thread.detach();
    delete worker;
  });
}
