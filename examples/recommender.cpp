// Trains a recommender whose model is sharded over the workers. `kill -9` any process whose ID it prints: the trained
// model is the same to the last bit. Both arguments are optional: hosts such as `localhost:2`, and a checkpoint folder.
#include <unistd.h>

#include <gangway/discovery/fixed.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/automatic.hpp>

#include "recommender.hpp"

namespace gw = gangway;

int main(int argc, char** argv) {
  using job = gw::job<gw::discovery::fixed, gw::transport::automatic>;
  const job trainer{gw::discovery::fixed{argc > 1 ? argv[1] : "localhost:4"}};

  return trainer.run(argc, argv, [&](gw::worker& worker) {
    using namespace recommender;
    gw::state<progress> state{{gw::work_items{1000 * batch_size}}, {.folder = argc > 2 ? argv[2] : ""}};
    table rows{{.shards = 64, .rows = users + items}, initial_row};

    worker.elastic(state, rows, [&](gw::process_group& group) {
      fmt::print("process {} is rank {} of {} with {} shards\n", ::getpid(), group.rank(), group.size(),
                 rows.owned().size());
      while (!state->ratings.done()) {
        train_step(group, rows, *state);
        state.commit();
        if (state.commits() % 100 != 0) continue;
        const std::string line = describe(group, rows, *state);
        if (group.rank() == 0) fmt::print("step {}: {}", state.commits(), line);
      }
      worker.publish("trained: " + describe(group, rows, *state));
    });
  });
}
