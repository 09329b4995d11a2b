// What the manual's snippets use without declaring it. snippets.py includes this after every public header, and puts
// the snippets of docs/a-b.md in `manual::a_b_page`. Nothing is linked, so declarations are enough.
#pragma once

#include "../../examples/recommender.hpp"

namespace manual {

namespace gw = gangway;
using namespace std::chrono_literals;

extern int argc;
extern char** argv;
extern gw::process_group group;
extern gw::worker worker;
extern gw::driver driver;

namespace discovery_page {
struct host_server {
  std::string address() const;
  void serve(const gw::host_list& hosts);
  void refuse();
  void hang();
};
struct my_policy {
  std::string address;
  gw::host_list discover(gw::deadline until);
};
extern host_server server;
}  // namespace discovery_page

namespace elastic_page {
extern std::string address;
extern gw::secret secret;
extern gw::state<int> state;
void body(gw::process_group& group);
}  // namespace elastic_page

namespace etcd_page {
extern gw::etcd_cluster cluster;
extern int rank, size;
extern std::string own_address;
}  // namespace etcd_page

namespace graph_files_page {
extern gw::dataset graph;
extern gw::assignment parts;
}  // namespace graph_files_page

namespace groups_page {
extern std::vector<float> gradient;
extern std::vector<std::int64_t> ids;
void compute_next_layer();
}  // namespace groups_page

namespace lookup_page {
extern std::int64_t id;
extern std::vector<std::int64_t> ends, counts, ids, shuffled;
extern std::vector<std::uint32_t> ranges, partitions;
extern gw::range_index<std::int64_t> index;
extern gw::dataset graph;
}  // namespace lookup_page

namespace placement_page {
extern gw::ledger ledger;
}  // namespace placement_page

namespace pytorch_page {
extern std::string host;
extern std::uint16_t port;
}  // namespace pytorch_page

namespace resources_page {
int cudaSetDevice(int ordinal);
}  // namespace resources_page

namespace sampler_page {
void train_on(gw::process_group& group, const std::vector<std::int64_t>& items);
}  // namespace sampler_page

namespace sharding_page {
extern gw::state<gw::work_items> items;
void count_words(int shard, std::int64_t document, std::unordered_map<std::string, long>& counts);
std::vector<std::int64_t> keys_in(gw::work_items::share samples);
std::vector<std::array<float, 16>> gradients_of(const std::vector<std::array<float, 16>>& rows);
}  // namespace sharding_page

namespace state_page {
long examine(std::int64_t item);
}  // namespace state_page

namespace test_cluster_page {
std::string train_in_one_process(int steps);
}  // namespace test_cluster_page

namespace transports_page {
using my_transport = gw::transport::tcp;
}  // namespace transports_page

}  // namespace manual
