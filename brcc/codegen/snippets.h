// The OpenCL C of the functions that printed code calls, which lies in library/*.cl.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <string>

#include "ir/ir.h"

namespace brcc::codegen {

// Note [Snippets]
// A line `//! name` starts a snippet, which is a function or a piece of one. Other comments and
// empty lines are dropped. `$word`, or `${word}` where a letter follows, is a blank for the
// compiler to fill. The further lines of what fills it are indented as the blank's own line is.
//
// A type fills four blanks: `$vector` with its name, `$scalar` and `$lanes` with its parts, and
// `$unsigned` with the type of its bits.

class Snippet {
public:
  explicit Snippet(llvm::StringRef name) : name_(name) {}
  Snippet(llvm::StringRef name, ir::Type type);

  Snippet& with(llvm::StringRef blank, llvm::StringRef text);
  Snippet& with(llvm::StringRef blank, uint64_t number);

  /// Every blank must have been filled. It does not end with a newline.
  std::string text() const;

private:
  llvm::StringRef filling(llvm::StringRef blank) const;

  llvm::StringRef name_;
  llvm::SmallVector<std::pair<llvm::StringRef, std::string>, 12> fillings_;
};

}  // namespace brcc::codegen
