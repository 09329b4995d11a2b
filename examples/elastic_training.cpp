// Data-parallel training that survives the loss of workers. `kill -9` any process whose ID it prints: the trained model
// is the same to the last digit. Both arguments are optional: hosts such as `localhost:2`, and a checkpoint folder.
#include <unistd.h>

#include <gangway/discovery/fixed.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/automatic.hpp>

#include "spiral_model.hpp"

namespace gw = gangway;

/// Everything that a worker needs to continue. A worker that joins receives a copy.
struct training {
  gw::work_items samples{1500 * spiral::batch_size};
  spiral::network model;
  spiral::optimizer optimizer;
};

int main(int argc, char** argv) {
  using job = gw::job<gw::discovery::fixed, gw::transport::automatic>;
  const job trainer{gw::discovery::fixed{argc > 1 ? argv[1] : "localhost:4"}};

  return trainer.run(argc, argv, [&](gw::worker& worker) {
    worker.end_with_work();  // Nothing follows the loop below.
    gw::state<training> state{{}, {.folder = argc > 2 ? argv[2] : ""}};

    worker.elastic(state, [&](gw::process_group& group) {  // Entered again after each regrouping.
      fmt::print("process {} is rank {} of {} from step {}\n", ::getpid(), group.rank(), group.size(), state.commits());
      while (!state->samples.done()) {
        spiral::gradient gradient{};
        for (const auto index : state->samples.take(group, spiral::batch_size)) {
          state->model.learn_from(spiral::sample_at(index), gradient);
        }
        group.allreduce(gradient, gw::sum);
        state->optimizer.step(state->model, gradient);
        state.commit();
        if (group.rank() == 0 && state.commits() % 100 == 0) {
          fmt::print("step {}: {}\n", state.commits(), state->model.score());
        }
      }
      worker.publish(fmt::format("trained: {}\n", state->model.score()));
    });
  });
}
