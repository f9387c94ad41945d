// The kinds of device. Each registers itself, so that no other layer names one.
#ifndef BROOK_DEVICE_REGISTRY_H
#define BROOK_DEVICE_REGISTRY_H

#include <span>
#include <string_view>
#include <vector>

#include "device/device.h"

namespace brook::detail {

/// It opens each of its devices once, and they live until the process ends. `adapter` is a value of
/// BRT_ADAPTER, and may be empty.
class Backend {
public:
  struct Traits {
    /// What BRT_RUNTIME calls it.
    const char* name;
    /// The default device is the first that a back end offers, from the highest preference down.
    int preference;
    bool hasAdapters;
  };

  /// Registers it. A back end is made as libbrook is loaded, and is never destroyed.
  explicit Backend(Traits traits);

  const Traits& traits() const { return traits_; }

  virtual std::vector<DeviceInfo> list() = 0;
  /// Throws if there is no such device.
  virtual Device& open(Host& host, std::string_view adapter) = 0;
  /// Null if it has no device that a program should get without asking, and that can run `kernel`
  /// if that is given.
  virtual Device* offer(Host& host, std::string_view adapter, const abi::Kernel* kernel) = 0;
  /// Called in the child of a fork, which has none of its parent's threads.
  virtual void forgetParent() noexcept = 0;
  /// Stops offering what may not last through the program's exit. If this throws, it has not.
  virtual void retire() {}

protected:
  ~Backend() = default;

private:
  Traits traits_;
};

/// From the highest preference down.
std::span<Backend* const> backends();

}  // namespace brook::detail

#endif
