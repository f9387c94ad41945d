// Looks for three elements that a reduce function joins to different results when they are grouped
// differently.
//
// Note [Samples]
// The elements are small, zero, negative, fractional and large numbers, and those around the
// function's own constants. But a function need be associative only on the elements that it is
// meant for, and a false alarm would refuse a good program. So the samples are narrowed where the
// body shows what it expects:
// - Every leaf of an element has the same number, which keeps pairs and ranges in order.
// - A leaf that is never read is room for the accumulator's own use, such as the correction of a
//   compensated sum. It is 0.
// - Beside other leaves, one that is a divisor, is compared with a constant or is taken from 1 is a
//   count, a flag or a weight. It is 1.
// - With a remainder, which is meant for whole numbers from 0 on, nothing is negative.
// - A function that gives truths and orders nothing, such as `odd = odd != x`, gets 0 and 1.
#include "passes/checks/check_associativity.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SetVector.h>

#include <cmath>

#include "passes/checks/interpreter.h"

namespace brcc::passes {
namespace {

using namespace ir;

/// In the order of how well they read in a message.
constexpr double kNumbers[] = {1, 2, 3, 0, -1, -2, 0.5, -0.25, 100, -100, 1e6, -1e6};
constexpr size_t kMostOwnConstants = 3;
/// Bounds the time that one search takes to some tens of milliseconds.
constexpr uint64_t kMostSteps = 1'000'000;
/// A fault must show with each of these as the value of the constant parameters.
constexpr std::pair<double, double> kFloatAndIntegerArguments[] = {{0.5, 7}, {3, 10}};

/// What the instructions of a step say about the elements that it is meant for.
class Survey {
public:
  explicit Survey(const Block& step) {
    walk(step, [&](const Instruction& instruction) {
      visit(instruction);
      llvm::for_each(instruction.operands, [&](const Value* each) { use(each); });
      for (const Block& block : instruction.blocks)
        llvm::for_each(block.yields, [&](const Value* each) { use(each); });
    });
    llvm::for_each(step.yields, [&](const Value* each) { use(each); });
    givesTruths = !orders_ && step.yields.size() == 1 && isTruth(step.yields[0]);
  }

  llvm::DenseSet<const Value*> used;
  llvm::DenseSet<const Value*> weights;
  llvm::SetVector<const Value*> arguments;
  std::vector<double> constants;
  bool takesRemainder = false;
  bool givesTruths = false;

private:
  static bool isTruth(const Value* value) {
    const Instruction* choice = value->resultOf(Op::Select);
    return choice && choice->operands[1]->isConstant() && numberIn(choice->operands[1]) == 1 &&
           choice->operands[2]->isConstant(0);
  }

  void use(const Value* value) {
    used.insert(value);
    if (value->kind == Value::Kind::Argument) arguments.insert(value);
    if (!value->isConstant()) return;
    const double number = numberIn(value);
    if (std::isfinite(number) && !llvm::is_contained(kNumbers, number) &&
        !llvm::is_contained(constants, number)) {
      constants.push_back(number);
    }
  }

  void visit(const Instruction& instruction) {
    const Values& operands = instruction.operands;
    const Op op = instruction.op;
    takesRemainder |=
        op == Op::Rem || (op == Op::Math && instruction.mathFunction() == MathFunction::Fmod);
    orders_ |= op == Op::Lt || op == Op::Le;
    if (op == Op::Div) noteDivisor(operands[1]);
    if (op == Op::Sub && operands[0]->isConstant()) weights.insert(unconverted(operands[1]));
    if (!isComparison(op)) return;
    for (size_t i = 0; i < 2; ++i) {
      if (operands[i]->isConstant()) weights.insert(unconverted(operands[1 - i]));
    }
  }

  static const Value* unconverted(const Value* value) {
    const Instruction* conversion = value->resultOf(Op::Convert);
    return conversion ? conversion->operands[0] : value;
  }

  void noteDivisor(const Value* value) {
    if (!divisors_.insert(value).second) return;
    weights.insert(value);
    if (value->kind != Value::Kind::Result || !isPure(value->definer->op)) return;
    for (const Value* operand : value->definer->operands) noteDivisor(operand);
  }

  llvm::DenseSet<const Value*> divisors_;
  bool orders_ = false;
};

std::vector<double> numbersIn(const Values& values) {
  std::vector<double> numbers;
  for (const Value* value : values) numbers.push_back(numberIn(value));
  return numbers;
}

/// The margin is far above what rounding does to doubles, and to the function's float constants.
bool surelyDiffer(const Value* x, const Value* y, double largest) {
  if (!isFloat(x->scalar())) return x != y;
  const double size = std::abs(x->asDouble()) + std::abs(y->asDouble());
  return std::abs(x->asDouble() - y->asDouble()) > 1e-6 + 1e-5 * size + 1e-12 * largest;
}

class Search {
public:
  Search(Builder& builder, const Block& step, Doubt doubt)
      : step_(step), survey_(step), doubt_(doubt), interpreter_(builder, doubt == Doubt::Convicts) {
    chooseSamples();
  }

  std::optional<Regrouping> run() {
    const auto isInteger = [](const Value* each) { return !isFloat(each->scalar()); };
    const bool knowsIntegers =
        doubt_ == Doubt::Convicts || llvm::count_if(survey_.arguments, isInteger) == 1;
    std::optional<Regrouping> found;
    for (const auto& [real, integer] : kFloatAndIntegerArguments) {
      for (const Value* argument : survey_.arguments) {
        if (isInteger(argument) && !knowsIntegers) continue;
        interpreter_.setArgument(argument, isInteger(argument) ? integer : real);
      }
      std::optional<Regrouping> next = tryAll();
      if (!next || survey_.arguments.empty()) return next;
      if (!found) found = std::move(next);
    }
    return found;
  }

private:
  void chooseSamples() {
    std::vector<double> numbers(std::begin(kNumbers), std::end(kNumbers));
    // The constants of a threshold tend to be the largest ones.
    std::vector<double> own = survey_.constants;
    llvm::stable_sort(own, [](double a, double b) { return std::abs(a) > std::abs(b); });
    for (const double each : llvm::ArrayRef(own).take_front(kMostOwnConstants))
      llvm::append_range(numbers, std::array{each, each + 1, each * 0.75, -each});
    const bool narrows = doubt_ == Doubt::Acquits;
    if (narrows && survey_.givesTruths && own.empty()) numbers = {1, 0};

    const size_t width = step_.yields.size();
    const auto isWeight = [&](size_t leaf) {
      return survey_.weights.contains(step_.parameters[leaf]) ||
             survey_.weights.contains(step_.parameters[width + leaf]);
    };
    const auto isRead = [&](size_t leaf) {
      return survey_.used.contains(step_.parameters[width + leaf]);
    };
    const bool hasPayload = narrows && llvm::any_of(llvm::seq<size_t>(0, width), [&](size_t leaf) {
                              return isRead(leaf) && !isWeight(leaf);
                            });
    for (const double number : numbers) {
      if (narrows && number < 0 && survey_.takesRemainder) continue;
      Values element;
      for (const auto [leaf, result] : llvm::enumerate(step_.yields)) {
        const double value = !hasPayload ? number : !isRead(leaf) ? 0 : isWeight(leaf) ? 1 : number;
        element.push_back(interpreter_.number(result->scalar(), value));
      }
      if (!llvm::is_contained(samples_, element)) samples_.push_back(std::move(element));
    }
  }

  /// Empty if it is not known.
  Values join(Values earlier, const Values& later) {
    if (earlier.empty() || later.empty()) return {};
    earlier.append(later);
    return interpreter_.run(step_, earlier);
  }

  std::optional<Regrouping> regroup(const Values& x, const Values& y, const Values& z) {
    const Values fromLeft = join(join(x, y), z);
    const Values fromRight = join(x, join(y, z));
    const double largest = interpreter_.takeLargest();
    for (const auto [left, right] : llvm::zip(fromLeft, fromRight)) {
      if (!surelyDiffer(left, right, largest)) continue;
      return Regrouping{
          {numbersIn(x), numbersIn(y), numbersIn(z)}, numbersIn(fromLeft), numbersIn(fromRight)};
    }
    return std::nullopt;
  }

  /// Takes in one more sample at a time, so that the plainest fault is found first.
  std::optional<Regrouping> tryAll() {
    if (samples_.size() >= 3) {
      if (auto found = regroup(samples_[0], samples_[1], samples_[2])) return found;
    }
    const uint64_t lastStep = interpreter_.steps() + kMostSteps;
    for (size_t count = 1; count <= samples_.size(); ++count) {
      for (size_t triple = 0; triple < count * count * count; ++triple) {
        const std::array at = {triple / count / count, triple / count % count, triple % count};
        if (!llvm::is_contained(at, count - 1)) continue;
        if (auto found = regroup(samples_[at[0]], samples_[at[1]], samples_[at[2]])) return found;
        if (interpreter_.steps() > lastStep) return std::nullopt;
      }
    }
    return std::nullopt;
  }

  const Block& step_;
  Survey survey_;
  Doubt doubt_;
  Interpreter interpreter_;
  std::vector<Values> samples_;
};

}  // namespace

std::optional<Regrouping> refuteAssociativity(Context& context, const Block& step, Doubt doubt) {
  Builder builder(context);
  return Search(builder, step, doubt).run();
}

}  // namespace brcc::passes
