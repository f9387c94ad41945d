// Checks a call of printf against its format, and an assertion.
#include <llvm/ADT/STLExtras.h>

#include "sema/checker.h"
#include "sema/literals.h"
#include "support/limits.h"

namespace brcc::sema {

std::optional<std::string> Checker::printedString(const syntax::Expr& call, size_t position) {
  const syntax::Expr& argument = *call.operands[position];
  if (argument.kind != syntax::Expr::Kind::String) {
    error(argument.location, Diag::BadArgument, position + 1, call.text, "a string literal");
    return std::nullopt;
  }
  std::optional<std::string> text = parseString(argument.text);
  if (text) return text->substr(0, text->find('\0'));
  error(argument.location, Diag::BadLiteral, argument.text);
  return std::nullopt;
}

const Expr* Checker::printedNumber(const syntax::Expr& argument, const Conversion& conversion) {
  const auto refuse = [&](const std::string& wanted, const std::string& given) {
    return error(argument.location, Diag::FormatMismatch, conversion.spelling, wanted, given);
  };
  const char* wanted = conversion.takesReal() ? "a float or a double" : "an integer";
  if (argument.kind == syntax::Expr::Kind::String) return refuse(wanted, "a string");
  const Expr* number = value(argument);
  if (number->isError()) return number;
  const Type& type = *number->type;
  if (!type.isNumeric() || isFloating(type.scalar) != conversion.takesReal()) {
    return refuse(wanted, "'" + type.name + "'");
  }
  if (conversion.components != 0 && conversion.components != type.width) {
    return refuse(std::to_string(conversion.components) + " components", "'" + type.name + "'");
  }
  return convert(number, types_.numeric(conversion.passedAs(type.scalar), type.width));
}

const Expr* Checker::printCall(const syntax::Expr& expr) {
  if (expr.operands.empty()) return error(expr.location, Diag::ArgumentCount, expr.text, 1, 0);
  const std::optional<std::string> text = printedString(expr, 0);
  if (!text) return invalid();
  const Format format = parseFormat(*text);
  if (!format.unknown.empty()) {
    return error(expr.operands[0]->location, Diag::UnknownConversion, format.unknown,
                 limits::kFieldWidth);
  }
  if (format.conversions.size() != expr.operands.size() - 1) {
    return error(expr.location, Diag::FormatCount, format.conversions.size(),
                 expr.operands.size() - 1);
  }

  Expr* call = make(Expr::Kind::Builtin, expr.location, types_.voidType());
  call->builtin = Builtin::Printf;
  std::string pending;
  for (const auto [i, conversion] : llvm::enumerate(format.conversions)) {
    pending += conversion.before;
    if (conversion.letter == 's') {
      pending += conversion.pad(printedString(expr, i + 1).value_or(""));
      continue;
    }
    const Expr* number = printedNumber(*expr.operands[i + 1], conversion);
    call->operands.push_back(number);
    for (unsigned component = 0; component < number->type->width; ++component) {
      call->pieces.push_back({component == 0 ? std::exchange(pending, {}) : ",",
                              conversion.forRuntime(), number->type->scalar});
    }
  }
  call->pieces.push_back({pending + format.rest});
  if (function_) function_->prints = true;
  return call;
}

/// All components must hold. In `assert(x > 0 && "why")`, the string goes into the message.
const Expr* Checker::assertion(const syntax::Expr& expr) {
  if (program_.dropsAssertions)
    return convert(integer(0, Scalar::Int, expr.location), types_.voidType(), /*isExplicit=*/true);
  const syntax::Expr* claim = expr.operands[0];
  std::string message = "an assertion failed";
  if (claim->kind == syntax::Expr::Kind::Binary && claim->op == Operator::LogicalAnd &&
      claim->operands[1]->kind == syntax::Expr::Kind::String) {
    message += ": " + printedString(*claim, 1).value_or("");
    claim = claim->operands[0];
  }
  const Expr* test = numeric(*claim, expr.text);
  if (test->isError()) return test;
  Expr* call = make(Expr::Kind::Builtin, expr.location, types_.voidType(),
                    {convert(test, types_.numeric(Scalar::Bool, test->type->width))});
  call->builtin = Builtin::Assert;
  call->pieces.push_back({message});
  if (function_) function_->asserts = true;
  return call;
}

}  // namespace brcc::sema
