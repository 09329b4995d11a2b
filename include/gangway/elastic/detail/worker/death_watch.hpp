#pragma once

#include <cerrno>
#include <ctime>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/memory_file.hpp>

/// How an agent learns of a worker's death at once. Sockets, pipes and pidfds report only when the worker's memory has
/// been freed, which takes 100 ms for a gigabyte, but the kernel releases a robust mutex before it starts on that.
namespace gangway::detail::death_watch {

struct page {
  pthread_mutex_t held;  ///< By the worker, for as long as it is in the job.
  sem_t taken;           ///< Posted once it is held, or never will be.
};

struct unmap {
  void operator()(page* shared) const { ::munmap(shared, sizeof(page)); }
};
using mapping = std::unique_ptr<page, unmap>;

mapping map(const descriptor& file);

/// The worker's end, which the same thread must make and destroy. Without it a death is only noticed later, so a
/// worker that cannot open the path, as in a container of its own, goes on without.
class holder {
 public:
  explicit holder(const std::string& path);
  holder(const holder&) = delete;
  holder& operator=(const holder&) = delete;
  ~holder();

 private:
  mapping page_;
};

/// The agent's end. `on_death` is called on a thread of its own.
class watcher {
 public:
  explicit watcher(std::function<void()> on_death);
  watcher(const watcher&) = delete;
  watcher& operator=(const watcher&) = delete;
  ~watcher();

  std::string path() const { return file_.path(); }

 private:
  bool await_death();

  memory_file file_;
  mapping page_;
  std::stop_source stop_;
  std::thread thread_;
};

}  // namespace gangway::detail::death_watch

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/worker/death_watch.ipp>
#endif
