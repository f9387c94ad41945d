// The `#if` groups of a file, and which arm of each the preprocessor took.
#pragma once

#include <vector>

#include "source/preprocessed_source.h"

namespace brcc {

struct Conditional {
  struct Arm {
    /// Its `#if`, `#elif` or `#else`, or one of their kin.
    const Directive* opening;
    uint32_t end;
    bool isTaken;

    bool holds(uint32_t offset) const { return opening->begin() < offset && offset < end; }
  };

  uint32_t begin() const { return arms.front().opening->begin(); }
  uint32_t end() const { return arms.back().end; }
  bool hasElse() const { return arms.back().opening->name() == "else"; }

  std::vector<Arm> arms;
};

/// It leaves out those that lie within an arm that was skipped.
std::vector<Conditional> findConditionals(const SourceFile& file);

}  // namespace brcc
