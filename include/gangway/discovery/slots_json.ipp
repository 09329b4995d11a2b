#pragma once

#include <gangway/core/detail/json/writer.hpp>
#include <gangway/discovery/slots_json.hpp>

namespace gangway {

GANGWAY_INLINE std::string to_json(const host_list& hosts, const std::vector<slot>& slots) {
  using detail::json_object;
  const auto host_json = [](const host& each) { return json_object{}.add("name", each.name).add("slots", each.slots); };
  const auto slot_json = [](const slot& each) {
    json_object object;
    object.add("hostname", each.hostname);
    object.add("rank", each.rank).add("local_rank", each.local_rank).add("cross_rank", each.cross_rank);
    return object.add("size", each.size).add("local_size", each.local_size).add("cross_size", each.cross_size);
  };
  json_object document;
  document.add("hosts", detail::json_array(hosts, host_json));
  return document.add("slots", detail::json_array(slots, slot_json)).json;
}

}  // namespace gangway
