#include "sema/literals.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>

namespace brcc::sema {
namespace {

using Kind = Expr::Kind;

Expr integerLiteral(uint64_t value, const Type* type) {
  Expr literal;
  literal.kind = Kind::Integer;
  literal.type = type;
  literal.integer = value;
  return literal;
}

/// Takes one byte, which may be written as an escape, from inside a literal.
std::optional<char> consumeCharacter(llvm::StringRef& text) {
  constexpr llvm::StringLiteral kEscapes = "abefnrtv\\'\"?";
  constexpr llvm::StringLiteral kMeanings = "\a\b\033\f\n\r\t\v\\'\"?";
  const bool isEscape = text.consume_front("\\");
  if (!isEscape || kEscapes.contains(text.front())) {
    const char byte = isEscape ? kMeanings[kEscapes.find(text.front())] : text.front();
    text = text.drop_front();
    return byte;
  }
  const bool isHex = text.consume_front("x");
  const llvm::StringRef digits =
      isHex ? text.take_while(llvm::isHexDigit)
            : text.take_front(std::min<size_t>(text.find_first_not_of("01234567"), 3));
  text = text.drop_front(digits.size());
  uint8_t code = 0;
  if (digits.getAsInteger(isHex ? 16 : 8, code)) return std::nullopt;
  return static_cast<char>(code);
}

std::optional<Expr> parseCharacter(llvm::StringRef text, const TypeTable& types) {
  text = text.drop_front();
  const std::optional<char> byte = consumeCharacter(text);
  if (!byte || text != "'") return std::nullopt;
  return integerLiteral(static_cast<int8_t>(*byte), types.numeric(Scalar::Char));
}

std::optional<Expr> parseInteger(llvm::StringRef text, const TypeTable& types) {
  const llvm::StringRef digits = text.rtrim("ul");
  const llvm::StringRef suffix = text.drop_front(digits.size());
  uint64_t value = 0;
  if (digits.getAsInteger(0, value) || suffix.count('u') > 1 || suffix.count('l') > 2) {
    return std::nullopt;
  }
  const bool isUnsigned = suffix.contains('u');
  const bool isLong = suffix.contains('l');
  const bool mayBeUnsigned = isUnsigned || digits.starts_with("0");
  Scalar scalar = Scalar::ULong;
  if (!isUnsigned && value <= INT64_MAX) scalar = Scalar::Long;
  if (!isLong && mayBeUnsigned && value <= UINT32_MAX) scalar = Scalar::UInt;
  if (!isLong && !isUnsigned && value <= INT32_MAX) scalar = Scalar::Int;
  return integerLiteral(value, types.numeric(scalar));
}

std::optional<llvm::APFloat> parseDigits(llvm::StringRef digits, const llvm::fltSemantics& format) {
  llvm::APFloat value(format);
  auto status = value.convertFromString(digits, llvm::APFloat::rmNearestTiesToEven);
  if (llvm::errorToBool(status.takeError())) return std::nullopt;
  return value;
}

std::optional<Expr> parseFloating(llvm::StringRef text, const TypeTable& types) {
  const bool isFloat = text.consume_back("f");
  const bool isDouble = !isFloat && text.consume_back("l");
  const auto single = parseDigits(text, llvm::APFloat::IEEEsingle());
  const auto precise = parseDigits(text, llvm::APFloat::IEEEdouble());
  if (!single || !precise || !(llvm::isHexDigit(text.back()) || text.back() == '.') ||
      text.back() == 'e') {
    return std::nullopt;
  }
  Expr literal;
  literal.kind = Kind::Floating;
  literal.type = types.numeric(isDouble ? Scalar::Double : Scalar::Float);
  literal.single = single->convertToFloat();
  literal.floating = precise->convertToDouble();
  literal.isFlexible = !isFloat && !isDouble;
  return literal;
}

}  // namespace

std::optional<Expr> parseLiteral(llvm::StringRef text, const TypeTable& types) {
  if (text.starts_with("'")) return parseCharacter(text, types);
  std::string plain = text.lower();
  std::erase(plain, '\'');
  const bool isFloating =
      plain.find_first_of(plain.starts_with("0x") ? ".p" : ".ef") != std::string::npos;
  return isFloating ? parseFloating(plain, types) : parseInteger(plain, types);
}

std::optional<std::string> parseString(llvm::StringRef text) {
  std::string bytes;
  while (!text.empty()) {
    if (text.consume_front("\"")) continue;
    const std::optional<char> byte = consumeCharacter(text);
    if (!byte) return std::nullopt;
    bytes += *byte;
  }
  return bytes;
}

}  // namespace brcc::sema
