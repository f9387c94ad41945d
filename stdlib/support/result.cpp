// Hands the library's results over to its outputs.
#include <string>

#include "support/internal.h"

namespace brook::stdlib {
namespace {

std::string describe(const abi::ElementType& type, const Shape& shape) {
  std::string text = std::string(type.name) + " <";
  for (unsigned axis = 0; axis < shape.rank; ++axis)
    text += (axis ? ", " : "") + std::to_string(shape[axis]);
  return text + ">";
}

}  // namespace

Result::Result(Name name, Output output, const abi::ElementType* type, const Shape& shape)
    : output_(output), type_(type), shape_(shape) {
  if (const auto* fixed = output.fixedType(); fixed && !detail::matches(*fixed, *type))
    refuse(name, "is a Stream<%s>, but the result has elements of type %s", fixed->name,
           type->name);
  const stream& handle = output.handle();
  fits_ =
      !handle.isNull() && handle.shape() == shape && detail::matches(*handle.elementType(), *type);
  if (handle.isReadOnly()) refuse(name, "wraps read-only memory [R0104]");
  if (fits_ || (output.variable() && !handle.isView())) return;
  if (handle.isNull()) refuse(name, "is an empty handle that cannot be assigned");
  refuse(name, "is %s, so it must already be %s, but it is %s",
         handle.isView() ? "a view" : "not a variable", describe(*type, shape).c_str(),
         describe(*handle.elementType(), handle.shape()).c_str());
}

void Result::commitTogether(std::initializer_list<Delivery> deliveries) {
  constexpr size_t kMostOutputs = 4;
  assert(deliveries.size() <= kMostOutputs);
  memory::Donation donations[kMostOutputs];
  memory::Donation* donation = donations;
  for (const auto& [result, elements] : deliveries) {
    const stream target =
        result.fits_ ? result.output_.handle() : stream(result.type_, result.shape_);
    // Without elements, nothing need have been computed.
    *donation++ = {target.elementCount() != 0 ? elements : target, target};
  }
  memory::donate(donations, deliveries.size());
  donation = donations;
  for (const auto& [result, elements] : deliveries) {
    if (!result.fits_) *result.output_.variable() = donation->to;
    ++donation;
  }
}

}  // namespace brook::stdlib
