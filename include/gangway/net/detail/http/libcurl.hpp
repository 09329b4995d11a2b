#pragma once

#include <curl/curl.h>
#include <dlfcn.h>

#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

/// libcurl, loaded on first use. Linking it would more than double the start-up of every worker, which never uses it.
class curl_functions {
  void* library_ = ::dlopen("libcurl.so.4", RTLD_LAZY | RTLD_LOCAL);

  template <class Function>
  Function* find(const char* name) const {
    void* const found = library_ != nullptr ? ::dlsym(library_, name) : nullptr;
    if (found == nullptr) fail(errc::unsupported, "etcd and Kubernetes need libcurl 7.87 or later: {}", ::dlerror());
    return reinterpret_cast<Function*>(found);
  }

 public:
  curl_functions() {
    if (find<decltype(::curl_global_init)>("curl_global_init")(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
      fail(errc::system, "cannot start libcurl");
    }
  }

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name being declared
#define GANGWAY_FROM_CURL(name) decltype(&::curl_##name) name = find<decltype(::curl_##name)>("curl_" #name)
  GANGWAY_FROM_CURL(easy_cleanup);
  GANGWAY_FROM_CURL(easy_escape);
  GANGWAY_FROM_CURL(easy_getinfo);
  GANGWAY_FROM_CURL(easy_init);
  GANGWAY_FROM_CURL(easy_setopt);
  GANGWAY_FROM_CURL(easy_strerror);
  GANGWAY_FROM_CURL(free);
  GANGWAY_FROM_CURL(multi_add_handle);
  GANGWAY_FROM_CURL(multi_cleanup);
  GANGWAY_FROM_CURL(multi_info_read);
  GANGWAY_FROM_CURL(multi_init);
  GANGWAY_FROM_CURL(multi_perform);
  GANGWAY_FROM_CURL(multi_poll);
  GANGWAY_FROM_CURL(multi_remove_handle);
  GANGWAY_FROM_CURL(multi_strerror);
  GANGWAY_FROM_CURL(multi_wakeup);
  GANGWAY_FROM_CURL(slist_append);
  GANGWAY_FROM_CURL(slist_free_all);
#undef GANGWAY_FROM_CURL
};

inline const curl_functions& libcurl() {
  static const curl_functions loaded;
  return loaded;
}

}  // namespace gangway::detail
