#include "support/tasks.h"

#include <llvm/Support/ThreadPool.h>
#include <pthread.h>

namespace brcc {
namespace {

/// Passes recurse into nested branches, of which a kernel may have thousands.
constexpr size_t kStackBytes = 64U << 20;

}  // namespace

Tasks::Tasks(Workers* workers)
    : group_(workers ? std::make_unique<llvm::ThreadPoolTaskGroup>(*workers) : nullptr) {}

Tasks::~Tasks() = default;

void Tasks::run(std::function<void()> task) {
  if (!group_) return task();
  group_->async(std::move(task));
}

void Tasks::wait() {
  if (group_) group_->wait();
}

std::shared_ptr<Workers> makeWorkers() {
  // LLVM's pool has no setting for this.
  pthread_attr_t defaults;
  pthread_attr_init(&defaults);
  pthread_attr_setstacksize(&defaults, kStackBytes);
  pthread_setattr_default_np(&defaults);
  pthread_attr_destroy(&defaults);
  return std::make_shared<llvm::DefaultThreadPool>();
}

}  // namespace brcc
