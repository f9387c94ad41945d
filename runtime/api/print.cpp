// streamPrint, in the format that BrookGPU's programs expect.
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <limits>
#include <string>

#include "api/handle.h"
#include "base/element_type.h"
#include "base/fail.h"
#include "base/host_vector.h"
#include "brook/binary16.h"
#include "brook/stream_operators.h"

namespace brook::detail {
namespace {

template <class T>
T load(const std::byte* source) {
  T value;
  std::memcpy(&value, source, sizeof value);
  return value;
}

std::string formatReal(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return "inf";
  if (std::abs(value) < 1e-6) return "0.00";
  char digits[std::numeric_limits<double>::max_exponent10 + 8];
  return {digits, std::to_chars(digits, std::end(digits), value, std::chars_format::fixed, 2).ptr};
}

/// Integers do not pass through a double, which would lose the low digits of a long.
template <class T>
std::string formatInteger(const std::byte* source) {
  return concat(load<T>(source), ".00");
}

std::string formatScalar(abi::Scalar scalar, const std::byte* source) {
  switch (scalar) {
  case abi::Scalar::Bool:
  case abi::Scalar::UChar: return formatInteger<uint8_t>(source);
  case abi::Scalar::Char: return formatInteger<int8_t>(source);
  case abi::Scalar::Short: return formatInteger<int16_t>(source);
  case abi::Scalar::UShort: return formatInteger<uint16_t>(source);
  case abi::Scalar::Int: return formatInteger<int32_t>(source);
  case abi::Scalar::UInt: return formatInteger<uint32_t>(source);
  case abi::Scalar::Long: return formatInteger<int64_t>(source);
  case abi::Scalar::ULong: return formatInteger<uint64_t>(source);
  case abi::Scalar::Float: return formatReal(load<float>(source));
  case abi::Scalar::Double: return formatReal(load<double>(source));
  case abi::Scalar::Fixed: return formatReal(load<uint8_t>(source) / double{UINT8_MAX});
  case abi::Scalar::ShortFixed: return formatReal(load<uint16_t>(source) / double{UINT16_MAX});
  case abi::Scalar::Half: return formatReal(load<binary16::half>(source));
  }
  __builtin_unreachable();
}

std::string formatElement(const abi::ElementType& type, const std::byte* element) {
  std::string text;
  unsigned components = 0;
  for (const abi::Field& field : fieldsOf(type)) {
    for (size_t index = 0; index < field.width; ++index) {
      if (components++ != 0) text += ", ";
      text += formatScalar(field.scalar, element + field.offset + index * sizeOf(field.scalar));
    }
  }
  return components == 1 ? text + " " : concat("{", text, "}");
}

}  // namespace
}  // namespace brook::detail

void streamPrint(const brook::stream& source, bool /*flatten*/) {
  using namespace brook::detail;
  const Window& window = requireHandle(source, "streamPrint");
  const brook::abi::ElementType& type = *window.type;
  if (type.fieldCount == 0)
    fail("streamPrint: the fields of the element type, a ", describe(type), ", are not known");

  HostVector<std::byte> elements(window.count * type.size);
  source.write(elements.data());
  for (uint64_t index = 0; index < window.count; ++index) {
    std::fputs(formatElement(type, &elements[index * type.size]).c_str(), stdout);
    if ((index + 1) % window.view.extent[0] == 0) std::fputc('\n', stdout);
  }
}
