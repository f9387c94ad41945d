#include "analysis/footprints.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

#include "analysis/coordinates.h"
#include "analysis/value_spans.h"

namespace brcc::analysis {
namespace {

using namespace ir;
using brook::abi::kMaxRank;
using Operation = Bound::Operation;

/// An offset beyond this comes from the range of a type, and says nothing.
constexpr double kFarthestReach = 1 << 29;
constexpr size_t kLongestFormula = 8000;
constexpr size_t kLongestShown = 100;

class FootprintFinder {
public:
  FootprintFinder(const Function& function, const Memory& gather)
      : context_(*function.context), gather_(gather), spans_(context_) {
    visit(function.body, spans_.everywhere());
  }

  std::optional<Reach> reach(unsigned axis) const {
    if (!isIndexedByAxes_) return std::nullopt;
    if (uses_[axis].empty()) return Reach{1, 0, 0, 0};
    Span model;
    for (const Use& use : uses_[axis])
      if (use.span.axis == axis && use.span.scale > 0 && model.scale == 0) model = use.span;

    std::optional<Span> all;
    for (const Use& use : uses_[axis]) {
      const Span own = use.positions.aligned(use.span, model);
      all = all ? join(*all, own) : own;
      if (all->low.size() + all->high.size() + all->margin.size() > kLongestFormula)
        return std::nullopt;
    }
    double fraction = 1;
    while (std::fmod(model.scale, fraction) != 0) fraction /= 2;
    const Reach found{model.scale, all->low.rounded(Operation::Ceil),
                      (all->high + (1 - fraction)).rounded(Operation::Floor), all->margin};
    const bool saysNothing =
        found.low.most() < -kFarthestReach || found.high.least() > kFarthestReach ||
        std::abs(found.low.constant()) > kFarthestReach ||
        std::abs(found.high.constant()) > kFarthestReach || found.margin.most() < 0;
    return saysNothing ? std::nullopt : std::optional(found);
  }

private:
  struct Use {
    Span span;
    Positions positions;
  };

  bool isOfGather(const Instruction& each) const {
    return each.memory && each.memory->uncut() == &gather_;
  }

  bool readsGather(const Block& block) const {
    bool reads = false;
    walk(block, [&](const Instruction& each) { reads |= isOfGather(each); });
    return reads;
  }

  void visit(const Block& block, const Positions& positions) {
    for (const Instruction* each : block.body) {
      if (isOfGather(*each)) addLoad(*each, positions);
      for (const auto [arm, nested] : llvm::enumerate(each->blocks)) {
        if (!readsGather(nested)) continue;
        visit(nested, each->op == Op::If ? spans_.where(positions, each->operands[0], arm == 0)
                                         : positions);
      }
    }
  }

  void addLoad(const Instruction& load, const Positions& positions) {
    const std::optional<Coordinates> found = coordinatesOf(load, context_);
    isIndexedByAxes_ &= found.has_value();
    for (unsigned axis = 0; found && axis < kMaxRank; ++axis) {
      const Value* at = withoutClamp(found->at[axis], found->extent(context_, axis));
      uses_[axis].push_back({at ? spans_.at(positions, at) : Span::constant(0), positions});
    }
  }

  Context& context_;
  const Memory& gather_;
  ValueSpans spans_;
  bool isIndexedByAxes_ = true;
  std::array<std::vector<Use>, kMaxRank> uses_;
};

std::string describe(const std::optional<Reach>& reach, unsigned axis) {
  const std::string name(1, "xyzw"[axis]);
  if (!reach) return "any " + name;
  const bool isPoint = reach->low == reach->high;
  std::string offsets =
      isPoint ? reach->low.text() : "[" + reach->low.text() + ", " + reach->high.text() + "]";
  if (offsets.size() > kLongestShown) offsets = "a range that its arguments decide";
  if (reach->scale == 0) return name + (isPoint ? " = " : " in ") + offsets;
  const std::string base = reach->scale == 1 ? name : Bound(reach->scale).text() + " * " + name;
  if (offsets == "0") return base;
  const bool isBack = isPoint && reach->low.isConstant() && reach->low.constant() < 0;
  return isBack ? base + " - " + (-reach->low).text() : base + " + " + offsets;
}

/// Marks the values that are more than a part of an index. Uses come after what they use.
void markData(const Block& block, llvm::DenseSet<const Value*>& data) {
  data.insert(block.yields.begin(), block.yields.end());
  for (const Instruction* each : llvm::reverse(block.body)) {
    for (const Block& nested : each->blocks) markData(nested, data);
    if (isPure(each->op) && !data.contains(each->results[0])) continue;
    data.insert(each->operands.begin() + (each->memory ? 1 : 0), each->operands.end());
  }
}

}  // namespace

Footprint findFootprint(const Function& function, const Memory& gather) {
  const FootprintFinder finder(function, gather);
  Footprint footprint;
  for (unsigned axis = 0; axis < kMaxRank; ++axis) footprint[axis] = finder.reach(axis);
  return footprint;
}

std::string describe(const Footprint& footprint, unsigned rank) {
  std::vector<std::string> axes;
  for (unsigned axis = 0; axis < rank; ++axis) axes.push_back(describe(footprint[axis], axis));
  return llvm::join(axes, ", ");
}

uint64_t workOf(const Function& function) {
  llvm::DenseSet<const Value*> data;
  markData(function.body, data);
  return costOf(function.body, [&](const Instruction& each) {
    return !isPure(each.op) || data.contains(each.results[0]);
  });
}

}  // namespace brcc::analysis
