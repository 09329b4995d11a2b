// A job with two roles, each with its own group and state. Two servers replicate the model and the optimizer. Three
// workers pull the model and push gradients through the job's store. Any of the five may die.
#include <chrono>
#include <cstring>
#include <optional>
#include <string>

#include <unistd.h>

#include <gangway/discovery/fixed.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/tcp.hpp>

#include "spiral_model.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;

/// One value per step in the store. A repeated step writes the same value, so a regrouping cannot affect the other
/// role.
template <class T>
struct mailbox {
  gw::store::tcp& store;
  std::string name;

  std::string key(std::int64_t step) const { return fmt::format("{}/{}", name, step); }
  void put(std::int64_t step, const T& value) {
    store.set(key(step), {reinterpret_cast<const char*>(&value), sizeof value});
  }
  void erase(std::int64_t step) { store.erase(key(step)); }

  /// Rank 0 waits briefly and broadcasts the result, so that a group that waits here still notices a failure.
  std::optional<T> fetch(gw::process_group& group, std::int64_t step) {
    struct {
      bool found = false;
      T value{};
    } answer;
    if (const auto bytes = group.rank() == 0 ? store.get(key(step), 100ms) : std::nullopt) {
      answer.found = true;
      std::memcpy(&answer.value, bytes->data(), sizeof(T));
    }
    group.broadcast(answer, 0);
    return answer.found ? std::optional{answer.value} : std::nullopt;
  }
};

struct server_state {
  std::int64_t step = 0;
  spiral::network model;
  spiral::optimizer optimizer;
};

/// Never finishes: the role is auxiliary, so it is dismissed when the workers are done.
void serve(gw::worker& self, mailbox<spiral::network> models, mailbox<spiral::gradient> gradients) {
  gw::state<server_state> state;
  self.elastic(state, [&](gw::process_group& group) {
    fmt::print("process {} is ps {} of {} from step {}\n", ::getpid(), group.rank(), group.size(), state->step);
    for (;; state.commit()) {
      if (group.rank() == 0) models.put(state->step, state->model);
      const auto gradient = gradients.fetch(group, state->step);
      if (!gradient) continue;
      // Both roles have now committed the previous step, so its values will not be read again.
      if (group.rank() == 0) models.erase(state->step - 1);
      if (group.rank() == 0) gradients.erase(state->step - 1);
      state->optimizer.step(state->model, *gradient);
      ++state->step;
    }
  });
}

void train(gw::worker& self, mailbox<spiral::network> models, mailbox<spiral::gradient> gradients) {
  gw::state<gw::work_items> samples{gw::work_items{1500 * spiral::batch_size}};
  self.elastic(samples, [&](gw::process_group& group) {
    const auto current_step = [&] { return samples->taken() / spiral::batch_size; };
    fmt::print("process {} is worker {} of {} from step {}\n", ::getpid(), group.rank(), group.size(), current_step());
    for (;; samples.commit()) {
      const std::int64_t step = current_step();
      const auto model = models.fetch(group, step);
      if (!model) continue;
      if (samples->done()) return self.publish(fmt::format("trained: {}\n", model->score()));
      if (group.rank() == 0 && step % 100 == 0) fmt::print("step {}: {}\n", step, model->score());
      spiral::gradient gradient{};
      for (const auto index : samples->take(group, spiral::batch_size))
        model->learn_from(spiral::sample_at(index), gradient);
      group.reduce(gradient, gw::sum, 0);
      if (group.rank() == 0) gradients.put(step, gradient);
    }
  });
}

int main(int argc, char** argv) {
  const gw::job<gw::discovery::fixed, gw::transport::tcp> job{
      gw::discovery::fixed{"localhost:5"},
      {.roles = {{.name = "ps", .max_workers = 2, .auxiliary = true}, {.name = "worker", .max_workers = 3}}}};

  return job.run(argc, argv, [](gw::worker& self) {
    (self.role() == "ps" ? serve : train)(self, {self.store(), "model"}, {self.store(), "gradient"});
  });
}
