// Note [Fold or operator]
// A function whose updates are all in the plain forms is a fold of terms. `t = t + gap + x` is not
// in them, and is an operator if it is associative: n elements then have n - 1 gaps, as old
// programs expect. Only if it is not does it count as a fold, with the terms that surround the
// accumulator.
#include "kernels/reducers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include "lower/entries.h"
#include "passes/checks/check_associativity.h"
#include "sema/analyzer.h"

namespace brcc {
namespace {

using sema::Role;

const sema::Variable& parameterOf(const sema::Function& function, Role role) {
  return *function.parameters[lower::parameterWith(function, role)];
}

bool usesPosition(const sema::Function& function) {
  return sema::reaches(function, std::mem_fn(&sema::Function::usesPosition));
}

/// Whether the body can be run on two values, whatever their types.
bool joinsTwoValues(const sema::Function& function) {
  const auto count = [&](std::initializer_list<Role> roles) {
    return llvm::count_if(function.parameters, [&](const sema::Variable* parameter) {
      return llvm::is_contained(roles, parameter->role);
    });
  };
  return count({Role::Input}) == 1 && count({Role::Accumulator}) == 1 &&
         count({Role::Output, Role::Scatter, Role::Iterator}) == 0 && !usesPosition(function) &&
         !lower::discards(function);
}

/// Whether a result can stand for an element, after a conversion at most.
bool canRegroup(const sema::Function& function) {
  if (!joinsTwoValues(function)) return false;
  const sema::Type* input = parameterOf(function, Role::Input).type;
  const sema::Type* accumulator = parameterOf(function, Role::Accumulator).type;
  return input == accumulator || (input->isNumeric() && input->width == accumulator->width);
}

std::string spell(llvm::ArrayRef<double> element) {
  const auto number = [](double each) {
    return llvm::formatv("{0}", llvm::format("%.7g", each)).str();
  };
  if (llvm::all_equal(element)) return number(element[0]);
  return "(" + llvm::join(llvm::map_range(element, number), ", ") + ")";
}

std::string describe(const passes::Regrouping& found, const std::string& accumulator) {
  return llvm::formatv(
      "it is not associative: the elements {0}, {1}, {2} leave {3} in '{4}' if {0} and {1} are "
      "joined first, but {5} if {1} and {2} are",
      spell(found.elements[0]), spell(found.elements[1]), spell(found.elements[2]),
      spell(found.fromLeft), accumulator, spell(found.fromRight));
}

}  // namespace

bool hasOperatorParameters(const sema::Function& function) {
  return joinsTwoValues(function) &&
         parameterOf(function, Role::Input).type == parameterOf(function, Role::Accumulator).type;
}

const lower::Reducer& ReducerClassifier::classify(const sema::Function& function) {
  if (const auto known = reducers_.find(&function); known != reducers_.end()) return known->second;
  auto found = lower::findUpdates(function, [&](const sema::Function& callee) {
    const lower::Reducer& reducer = classify(callee);
    return reducer.joinsElements && !reducer.updates;
  });
  lower::Reducer& reducer = reducers_[&function];
  if (auto* updates = std::get_if<lower::Updates>(&found)) reducer.updates = std::move(*updates);

  // Checks and prints would only hide what the body computes.
  const bool reports = lower::reportsByItself(function);
  ir::Context context;
  lower::Sites sites;
  const lower::Layout layout = lower::layOut(function, reports, nullptr, types_, context);
  const lower::Kernel kernel{function,
                             layout,
                             reducers_,
                             context,
                             sites,
                             {options_.fuseMultiplyAdd, options_.shaderMath},
                             /*checksBounds=*/false,
                             diagnostics_};
  const auto refute = [&](passes::Doubt doubt) {
    return passes::refuteAssociativity(context, lower::lowerStep(kernel), doubt);
  };

  if (reducer.updates) {
    if (!hasOperatorParameters(function)) return reducer;
    const bool isAmbiguous = reducer.updates->isAmbiguous;
    reducer.joinsElements = isAmbiguous ? !refute(passes::Doubt::Convicts)
                                        : !reports && lower::takesElementsAsTerms(kernel);
    // What an operator never updates keeps the first element's value, which no fold does.
    const bool keepsFirst = llvm::is_contained(reducer.updates->operations, lower::Operation::None);
    if (reducer.joinsElements && (isAmbiguous || keepsFirst)) reducer.updates.reset();
    return reducer;
  }

  const auto regrouping = canRegroup(function) ? refute(passes::Doubt::Acquits) : std::nullopt;
  reducer.joinsElements = !regrouping && hasOperatorParameters(function);
  if (reducer.joinsElements) return reducer;
  const lower::Obstacle& obstacle = std::get<lower::Obstacle>(found);
  reducer.obstacle = obstacle.location;
  reducer.refusal = llvm::formatv(
      "{0}. Nor is it a fold of terms, since {1}: {2}",
      regrouping ? describe(*regrouping, parameterOf(function, Role::Accumulator).name)
                 : "it is not an operator, which joins one input and one accumulator of the same "
                   "type and needs no element's position or outputs",
      obstacle.cause, obstacle.advice);
  return reducer;
}

bool ReducerClassifier::prepare(const sema::Function& entry) {
  const unsigned errorsBefore = diagnostics_.errorCount();
  sema::reaches(entry, [&](const sema::Function& caller) {
    for (const sema::Expr* call : caller.calls) {
      if (call->purpose != sema::Expr::Purpose::Run && call->function->isReduce)
        checkScan(*call->function);
    }
    return false;
  });
  if (entry.isReduce) classify(entry);
  return diagnostics_.errorCount() == errorsBefore;
}

void ReducerClassifier::checkScan(const sema::Function& function) {
  const lower::Reducer& reducer = classify(function);
  const auto refuse = [&](llvm::StringRef why) {
    diagnostics_.report(function.location, Diag::CannotScan, sema::displayName(function), why);
  };
  if (!reducer.refusal.empty()) {
    refuse(reducer.refusal);
    explain(function);
  } else if (usesPosition(function) || lower::discards(function)) {
    refuse(
        "its terms must follow from the element alone, without its position or 'discard'; "
        "compute them in a kernel, and scan those");
  } else if (reducer.updates && reducer.updates->mayLackTerms()) {
    refuse(
        "it does not give its operator a term for every element, so a prefix could be left "
        "without a value; give the other elements a term that changes nothing");
  }
}

void ReducerClassifier::requireReduction(const sema::Function& function, Location where) {
  const std::string& refusal = classify(function).refusal;
  if (refusal.empty()) return;
  diagnostics_.report(where, Diag::CannotReduce, sema::displayName(function), refusal);
  explain(function);
}

void ReducerClassifier::warnIfUnfit(const sema::Function& function) {
  const std::string& refusal = classify(function).refusal;
  if (refusal.empty()) return;
  diagnostics_.report(function.location, Diag::UnfitToReduce, sema::displayName(function), refusal);
  explain(function);
}

void ReducerClassifier::explain(const sema::Function& function) {
  diagnostics_.report(classify(function).obstacle, Diag::NotAnUpdate, function.name);
}

}  // namespace brcc
