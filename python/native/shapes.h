// The checks of shapes that Python makes beyond the runtime's.
#pragma once

#include <span>

#include "runtime.h"

namespace brook::python {

/// The language resizes any input and takes a gather of any rank. With arrays, that would turn most
/// slips into wrong results, so this raises ValueError for them.
void checkShapes(const brook_kernel& kernel, std::span<const brook_argument> arguments,
                 std::span<const char> isArray);

}  // namespace brook::python
