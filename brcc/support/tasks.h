// Work on other threads.
//
// Note [Workers]
// There is one worker for each core, and each long job is a task, even waiting for the C++
// compiler. Tasks start in the order in which they were given. So the longest job can be given
// first, and then has a core to itself.
#pragma once

#include <functional>
#include <memory>

namespace llvm {
class ThreadPoolInterface;
class ThreadPoolTaskGroup;
}  // namespace llvm

namespace brcc {

using Workers = llvm::ThreadPoolInterface;

/// Tasks that are waited for together, at the latest when this ends.
class Tasks {
public:
  /// Without workers, each task runs as it is given.
  explicit Tasks(Workers* workers);
  Tasks(const Tasks&) = delete;
  Tasks& operator=(const Tasks&) = delete;
  ~Tasks();

  /// A task may give others.
  void run(std::function<void()> task);
  void wait();

private:
  std::unique_ptr<llvm::ThreadPoolTaskGroup> group_;
};

/// Their threads start only once there are tasks.
std::shared_ptr<Workers> makeWorkers();

}  // namespace brcc
