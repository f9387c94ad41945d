#include "source/conditionals.h"

namespace brcc {
namespace {

/// Whether one skipped stretch holds both offsets.
bool isSkipped(const SourceFile& file, uint32_t first, uint32_t last) {
  const auto range =
      llvm::partition_point(file.skipped, [&](const auto& other) { return other.second <= last; });
  return range != file.skipped.end() && range->first <= first;
}

}  // namespace

std::vector<Conditional> findConditionals(const SourceFile& file) {
  std::vector<Conditional> closed;
  std::vector<Conditional> open;
  for (const Directive& directive : file.directives) {
    const llvm::StringRef name = directive.name();
    const bool endsArm = name.starts_with("el") || name == "endif";
    if (name.starts_with("if")) {
      open.emplace_back();
    } else if (endsArm && !open.empty()) {
      Conditional::Arm& arm = open.back().arms.back();
      arm.end = directive.begin();
      arm.isTaken = !isSkipped(file, arm.opening->begin(), arm.end);
    } else {
      continue;
    }
    if (name != "endif") {
      open.back().arms.push_back({&directive, 0, false});
      continue;
    }
    const uint32_t begin = open.back().begin();
    if (begin == 0 || !isSkipped(file, begin - 1, open.back().end()))
      closed.push_back(std::move(open.back()));
    open.pop_back();
  }
  return closed;
}

}  // namespace brcc
