// Runs the C++ compiler on the sources of a program, or takes their objects from the cache.
#pragma once

#include <llvm/Support/MemoryBuffer.h>

#include <deque>
#include <string>

#include "driver/cache.h"
#include "driver/process.h"
#include "support/tasks.h"

namespace brcc {

struct Compilation {
  /// The compiler and its flags.
  CommandLine command;
  std::string source;
  /// In the temporary folder of this run.
  std::string object;
};

class ObjectMaker {
public:
  /// `cache` may be null.
  ObjectMaker(const Cache* cache, Workers* workers, bool isVerbose);

  /// Nothing is printed yet, since brcc may still have better messages than the compiler.
  void start(Compilation compilation);
  /// Waits for the objects, and prints what there is to say of them.
  bool finish(Diagnostics& diagnostics);
  /// Waits until the cache has those that it may keep.
  void finishKeeping();

private:
  struct Job {
    Compilation compilation;
    Ending ending = {};
    /// For -v.
    std::string notes = {};
    /// Of a command that the cache had not seen. See Note [Keys of objects].
    std::unique_ptr<llvm::MemoryBuffer> firstText = nullptr;
    std::optional<CacheKey> firstKey = {};
  };

  bool compile(Job& job, const Compilation& compilation) const;
  void reuseOrCompile(Job& job);
  void compileFirst(Job& job, const CacheKey& commandKey);
  void keep(const Compilation& compilation, const CacheKey& key) const;

  const Cache* cache_;
  bool isVerbose_;
  bool usesColour_;
  std::deque<Job> jobs_;
  // Last, so that they are waited for first, and compiling before the tasks that it gives.
  Tasks keeping_;
  Tasks compiling_;
};

}  // namespace brcc
