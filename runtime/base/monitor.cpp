#include "base/monitor.h"

#include <memory>

namespace brook::detail {

void Monitor::stopOthers() {
  mutex_.lock();
  ++stops_;
  waitUntil([&] { return claimants_ == 0; });
}

void Monitor::resumeOthers() {
  --stops_;
  changed_.notify_all();
  mutex_.unlock();
}

void Monitor::resumeInChild() {
  // The threads that were waiting are gone, and notifying them would never end.
  std::construct_at(&changed_);
  waiters_ = 0;
  stops_ = 0;
  mutex_.unlock();
}

}  // namespace brook::detail
