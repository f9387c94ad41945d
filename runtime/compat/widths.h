// On a graphics card every stream was a texture, so a kernel could read floats of another width.
#ifndef BROOK_COMPAT_WIDTHS_H
#define BROOK_COMPAT_WIDTHS_H

#include "base/element_type.h"
#include "brook/handles.h"

namespace brook::detail {

inline bool differOnlyInWidth(const abi::ElementType& a, const abi::ElementType& b) {
  return a.size != b.size && isFloatVector(a) && isFloatVector(b);
}

/// A copy with the leading components of each element, and 0 for those that are missing.
stream withWidthOf(const abi::ElementType& type, const stream& source);

}  // namespace brook::detail

#endif
