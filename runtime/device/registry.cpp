#include "device/registry.h"

#include <algorithm>
#include <functional>

namespace brook::detail {
namespace {

/// It changes only while libbrook is loaded.
std::vector<Backend*>& registered() {
  static auto& list = *new std::vector<Backend*>;
  return list;
}

}  // namespace

Backend::Backend(Traits traits) : traits_(traits) {
  const auto preferenceOf = [](const Backend* backend) { return backend->traits().preference; };
  std::vector<Backend*>& list = registered();
  list.insert(std::ranges::upper_bound(list, traits.preference, std::greater(), preferenceOf),
              this);
}

std::span<Backend* const> backends() { return registered(); }

}  // namespace brook::detail
