// Kernels compute on bytes and shorts as on ints, as C does. Where the range of every value shows
// that 16 bits give the same numbers, the lanes need half the registers, and a multiplication or a
// division by a constant takes one instruction.
#include <llvm/ADT/STLExtras.h>

#include "analysis/ranges.h"
#include "ir/rewriter.h"
#include "passes/passes.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// Fewer operations than this do not repay extending their result.
constexpr unsigned kFewestOperations = 3;

class Narrower : public Rewriter {
public:
  Narrower(Builder& builder, const Function& function)
      : Rewriter(builder), ranges_(function.body) {}

private:
  /// A value again, in fewer bits. Each is built beside the wide one, and the unused one is dead
  /// code.
  struct Twin {
    const Value* value;
    /// Those that it took, up to kFewestOperations.
    unsigned operations;
  };

  void rewrite(const Instruction& instruction) override {
    copy(instruction);
    if (!isPure(instruction.op) || instruction.operands.empty()) return;
    const Value* result = instruction.results[0];
    const Value* last = instruction.operands.back();
    if (!result->isVector() || !analysis::Ranges::covers(last->scalar())) return;

    if (instruction.op == Op::Convert) return convert(last, result);
    if (bitsOf(last->scalar()) != 32) return;
    const std::optional<Twin> twin = narrow(instruction);
    if (!twin) return;
    const bool isTest = result->scalar() == Scalar::Bool;
    if (!isTest) twins_[result] = *twin;
    if (isTest || twin->operations >= kFewestOperations)
      bind(result, b.convert(twin->value, result->scalar()));
  }

  void convert(const Value* from, const Value* to) {
    if (!analysis::Ranges::covers(to->scalar())) return;
    std::optional<Twin> twin = bitsOf(from->scalar()) < 32 ? Twin{map(from), 0} : twinOf(from);
    if (!twin) return;
    if (bitsOf(to->scalar()) < 32) {
      bind(to, b.convert(twin->value, to->scalar()));
    } else if (ranges_[from].fits(to->scalar())) {
      twins_[to] = *twin;
    }
  }

  std::optional<Twin> twinOf(const Value* value) {
    const auto found = twins_.find(value);
    if (found != twins_.end()) return found->second;
    const std::optional<Scalar> scalar = value->isConstant() ? typeFor(value) : std::nullopt;
    return scalar ? std::optional(Twin{b.convert(value, *scalar), 0}) : std::nullopt;
  }

  std::optional<Scalar> typeFor(llvm::ArrayRef<const Value*> values) const {
    for (const Scalar scalar : {Scalar::U16, Scalar::I16}) {
      const auto fits = [&](const Value* value) {
        return value->scalar() == Scalar::Bool || ranges_[value].fits(scalar);
      };
      if (llvm::all_of(values, fits)) return scalar;
    }
    return std::nullopt;
  }

  /// The type in which an operation gives the same result.
  std::optional<Scalar> typeFor(const Instruction& instruction) const {
    Values all = instruction.operands;
    all.push_back(instruction.results[0]);
    const Value* count = instruction.operands.back();
    switch (instruction.op) {
    // The low bits of these depend only on the low bits of their operands.
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Neg:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Select:
    case Op::Splat:
    case Op::Shuffle: return typeFor(instruction.results);
    case Op::Shl:
    case Op::Shr: return count->isConstant() && count->payload < 16 ? typeFor(all) : std::nullopt;
    case Op::Div:
    case Op::Rem: return count->isConstant() && count->asSigned() > 0 ? typeFor(all) : std::nullopt;
    case Op::Min:
    case Op::Max:
    case Op::Eq:
    case Op::Ne:
    case Op::Lt:
    case Op::Le: return typeFor(all);
    default: return std::nullopt;
    }
  }

  std::optional<Twin> narrow(const Instruction& instruction) {
    const std::optional<Scalar> scalar = typeFor(instruction);
    if (!scalar) return std::nullopt;
    Values operands;
    unsigned operations = 1;
    for (const Value* operand : instruction.operands) {
      if (operand->scalar() == Scalar::Bool) {
        operands.push_back(map(operand));
        continue;
      }
      const auto twin = operand->isVector() ? twinOf(operand) : Twin{map(operand), 0};
      if (!twin) return std::nullopt;
      operands.push_back(b.convert(twin->value, *scalar));
      operations = std::min(operations + twin->operations, kFewestOperations);
    }
    const Type type = instruction.results[0]->type;
    if (instruction.op == Op::Splat) return Twin{b.splat(operands[0], type.lanes), 0};
    if (instruction.op == Op::Shuffle) return Twin{b.shuffle(operands, instruction.picks()), 0};
    return Twin{
        b.pure(instruction.op, type.scalar == Scalar::Bool ? type.scalar : *scalar, operands),
        operations};
  }

  analysis::Ranges ranges_;
  llvm::DenseMap<const Value*, Twin> twins_;
};

}  // namespace

void narrowArithmetic(Function& function, const Target& /*target*/) {
  bool hasNarrowLanes = false;
  walk(function.body, [&](const Instruction& each) {
    for (const Value* result : each.results)
      hasNarrowLanes |=
          result->isVector() && isInteger(result->scalar()) && bitsOf(result->scalar()) < 32;
  });
  if (!hasNarrowLanes) return;
  Builder builder(*function.context);
  Narrower(builder, function).run(function);
}

}  // namespace brcc::passes
