// Looks for three elements that a reduce function joins to different results when they are grouped
// differently. The builder's folding does the evaluating. What it cannot fold, such as a loop, a
// gather or a constant parameter, stays unknown and proves nothing.
#include "passes/checks/check_associativity.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

#include "ir/rewriter.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// Far above what rounding does to three small numbers, and far below what a wrong formula does.
constexpr double kTolerance = 1e-3;

std::optional<double> evaluate(MathFunction function, double x, double y) {
  switch (function) {
  case MathFunction::Sin: return std::sin(x);
  case MathFunction::Cos: return std::cos(x);
  case MathFunction::Exp: return std::exp(x);
  case MathFunction::Exp2: return std::exp2(x);
  case MathFunction::Log: return std::log(x);
  case MathFunction::Log2: return std::log2(x);
  case MathFunction::Log10: return std::log10(x);
  case MathFunction::Pow: return std::pow(x, y);
  default: return std::nullopt;
  }
}

/// Also folds the common library functions, which the builder leaves to each device.
class Evaluator : public Rewriter {
public:
  using Rewriter::Rewriter;

private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::Math) return copy(instruction);
    const Values operands = mapAll(instruction.operands);
    if (!operands.front()->isConstant() || !operands.back()->isConstant()) return copy(instruction);
    const auto result = evaluate(static_cast<MathFunction>(instruction.immediate),
                                 operands.front()->asDouble(), operands.back()->asDouble());
    if (!result) return copy(instruction);
    bind(instruction.results, b.constant(operands[0]->type, *result));
  }
};

double numberIn(const Value* constant) {
  if (isFloat(constant->scalar())) return constant->asDouble();
  return isSigned(constant->scalar()) ? static_cast<double>(constant->asSigned())
                                      : static_cast<double>(constant->payload);
}

bool surelyDiffer(const Value* x, const Value* y) {
  if (!x->isConstant() || !y->isConstant()) return false;
  if (!isFloat(x->scalar())) return x != y;
  // An infinity or a NaN fails this comparison.
  return std::abs(x->asDouble() - y->asDouble()) >
         kTolerance * (1 + std::abs(x->asDouble()) + std::abs(y->asDouble()));
}

class Search {
public:
  Search(Builder& builder, const Block& step) : b(builder), step_(step) {}

  // A function need be associative only on the elements that it is meant for: flags that are 0 or
  // 1, pairs that are in order, sums whose correction is 0. So the samples are small, positive and
  // alike in every component, and the function must also fail on results of its own.
  std::optional<Regrouping> run() {
    const Values one = sample(1);
    const Values two = sample(2);
    const Values three = sample(3);
    const std::optional<Regrouping> found = regroup(one, two, three);
    if (!found || !regroup(join(one, two), join(three, three), join(two, three)))
      return std::nullopt;
    return found;
  }

private:
  Values sample(int number) {
    Values element;
    for (const Value* part : step_.yields) {
      element.push_back(b.convert(b.constant(Scalar::I32, number), part->scalar()));
    }
    return element;
  }

  Values join(Values earlier, const Values& later) {
    earlier.append(later);
    Evaluator evaluator(b);
    evaluator.bind(step_.parameters, earlier);
    return evaluator.inlineBlock(step_);
  }

  std::optional<Regrouping> regroup(const Values& x, const Values& y, const Values& z) {
    const Values fromLeft = join(join(x, y), z);
    const Values fromRight = join(x, join(y, z));
    for (const auto [left, right] : llvm::zip(fromLeft, fromRight)) {
      if (surelyDiffer(left, right)) return Regrouping{numberIn(left), numberIn(right)};
    }
    return std::nullopt;
  }

  Builder& b;
  const Block& step_;
};

}  // namespace

std::optional<Regrouping> refuteAssociativity(Context& context, const Block& step) {
  Builder builder(context);
  std::optional<Regrouping> found;
  builder.block([&] {
    found = Search(builder, step).run();
    return Values();
  });
  return found;
}

}  // namespace brcc::passes
