// Checks of the library's arguments.
#include <cstdarg>
#include <cstdio>

#include "support/internal.h"

namespace brook::stdlib {

// NOLINTNEXTLINE(cert-dcl50-cpp): the format is printf's.
void refuse(Name name, const char* format, ...) {
  char reason[512];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(reason, sizeof reason, format, arguments);
  va_end(arguments);
  char message[2 * sizeof reason];
  std::snprintf(message, sizeof message, "%s: '%s' %s", name.function, name.parameter, reason);
  throw error(message);
}

int checkedCount(Name name, const stream& input, const abi::ElementType* required) {
  if (detail::takeLaunchDomain().isGiven())
    refuse(name, "cannot be limited by launchDomain; pass a domain of the stream");
  if (input.isNull()) refuse(name, "is an empty handle, which has not been assigned");
  if (required && !detail::matches(*required, *input.elementType())) {
    refuse(name, "needs elements of type %s, but the stream holds %s", required->name,
           input.elementType()->name);
  }
  const size_t count = input.elementCount();
  if (count > kMostElements)
    refuse(name, "has %zu elements; the limit is %d", count, kMostElements);
  return static_cast<int>(count);
}

void requireCount(Name name, const stream& input, int count, const char* model,
                  const abi::ElementType* required) {
  const int given = checkedCount(name, input, required);
  if (given != count) refuse(name, "has %d elements, but '%s' needs %d", given, model, count);
}

abi::Field numberField(Name name, const stream& input) {
  checkedCount(name, input);
  const abi::ElementType& type = *input.elementType();
  if (type.fieldCount != 1) refuse(name, "needs numbers, but the stream holds %s", type.name);
  return type.fields[0];
}

abi::Field summableField(Name name, const stream& input) {
  const abi::Field field = numberField(name, input);
  if (field.scalar == abi::Scalar::Bool || field.scalar > abi::Scalar::Double)
    refuse(name, "cannot sum %s", input.elementType()->name);
  return field;
}

unsigned floatWidth(Name name, const stream& input) {
  checkedCount(name, input);
  const abi::ElementType& type = *input.elementType();
  // A stream has the one description of a built-in type, which tells it from a struct.
  if (type.fieldCount != 1 ||
      &type != detail::builtinType(abi::Scalar::Float, type.fields[0].width))
    refuse(name, "needs elements of type float to float4, but the stream holds %s", type.name);
  return type.fields[0].width;
}

}  // namespace brook::stdlib
