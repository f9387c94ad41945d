// Lets a slow step reuse what it gave in an earlier run.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace brcc {

/// A question must hold all that its answer depends on, but for what the memo's maker vouches for.
/// Answers may be forgotten at any time. Several threads may use one memo.
class Memo {
public:
  Memo() = default;
  Memo(const Memo&) = delete;
  Memo& operator=(const Memo&) = delete;
  virtual ~Memo() = default;

  virtual std::optional<std::string> recall(llvm::StringRef question) const = 0;
  virtual void keep(llvm::StringRef question, llvm::StringRef answer) const = 0;
};

}  // namespace brcc
