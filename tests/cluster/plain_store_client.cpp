// Runs the store conformance suite against the PyTorch store at the given port, and echoes a key that Python has set.
#include <cstdio>
#include <string>

#include <gangway/store/tcp.hpp>
#include <gangway/testing/store_conformance.hpp>

int main(int argc, char** argv) {
  namespace gw = gangway;
  if (argc != 2) return 2;
  const auto port = static_cast<std::uint16_t>(std::stoi(argv[1]));
  const auto connect = [&] { return gw::store::tcp{gw::store::no_secret, "127.0.0.1", port, std::chrono::minutes{1}}; };
  try {
    gw::testing::check_store(connect);
    auto store = connect();
    store.set("from c++", store.get("from python", std::chrono::minutes{1}).value_or("nothing"));
    return 0;
  } catch (const gw::error& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
  }
}
