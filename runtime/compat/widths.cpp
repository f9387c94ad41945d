#include "compat/widths.h"

#include <algorithm>

#include "brook/memory.h"

namespace brook::detail {
namespace {

/// The first `kept` components of each of a stream's elements, as a view of a table of floats.
stream leadingComponents(const stream& elements, int64_t kept) {
  const int64_t width = elements.elementType()->fields[0].width;
  const int64_t low[] = {0};
  return memory::reinterpret(elements, ElementTraits<float>::get(),
                             Shape(elements.elementCount(), width))
      .domain(1, low, &kept);
}

}  // namespace

stream withWidthOf(const abi::ElementType& type, const stream& source) {
  stream result(&type, source.shape());
  const int64_t kept = std::min(type.fields[0].width, source.elementType()->fields[0].width);
  leadingComponents(result, kept).assign(leadingComponents(source, kept));
  return result;
}

}  // namespace brook::detail
