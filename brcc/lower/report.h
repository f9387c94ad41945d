// What an instance tells the host: the output of printf, and its first fault, which an assertion or
// checked mode finds. Both are ordinary atomics and stores, so no pass knows of them. See Note
// [Reports] in brook/abi.h.
#pragma once

#include "lower/entries.h"
#include "lower/state.h"

namespace brcc::lower {

class Reporter {
public:
  Reporter(ir::Builder& builder, State& state, const Kernel& kernel);

  /// A kernel with vouts runs its body several times, and only the last may be heard.
  void setMuted(bool isMuted) { isMuted_ = isMuted; }
  void print(const sema::Expr& call, llvm::ArrayRef<const ir::Value*> numbers);

  void checkAssertion(const ir::Value* holds, const sema::Expr& call) {
    require(holds, {call.location, call.pieces}, {});
  }
  /// These three need a kernel that is checked. `coordinates` come x first, and before clamping.
  void checkElement(const Place& element, llvm::ArrayRef<const ir::Value*> coordinates,
                    Location where);
  /// `part` is what a subscript has picked from a `whole`, which is `base` or a part of it.
  void checkSubscript(const Place& part, const sema::Type& whole, const ir::Value* index,
                      const sema::Expr& base, Location where);
  void checkPush(const ir::Value* hasRoom, const Slot& vout, Location where);

  const ir::Value* hasFaulted();
  /// Ends a run of the body: writes its fault, if it had one, and forgets it.
  void finishRun();

private:
  // A check only selects among registers. That keeps it small, and a lane that is switched off or
  // an arm that is computed in advance cannot report, since its registers are not kept.
  void require(const ir::Value* holds, Site site, llvm::ArrayRef<const ir::Value*> numbers);
  void requireIndex(const ir::Value* isInRange, llvm::ArrayRef<const ir::Value*> subscripts,
                    Site site, const std::string& container);

  const ir::Value* word(uint64_t number) { return b.constant(ir::Scalar::U32, number); }
  ir::Values wordsOf(llvm::ArrayRef<const ir::Value*> numbers);
  const ir::Value* instanceNumber();
  const ir::Value* update(size_t headerOffset, ir::AtomicKind kind, const ir::Value* operand);
  void writeRecord(const ir::Value* start, const ir::Value* site,
                   llvm::ArrayRef<const ir::Value*> words);

  ir::Builder& b;
  State& state_;
  const Kernel& kernel_;
  bool mayFault_;
  bool isMuted_ = false;
  /// Registers: the site of the first fault, or kNoSite, and the words of its numbers.
  unsigned faultSite_ = 0;
  std::vector<unsigned> faultWords_;
};

}  // namespace brcc::lower
