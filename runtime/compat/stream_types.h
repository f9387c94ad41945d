// Translates between BrookGPU's lists of fields and the runtime's element types.
#ifndef BROOK_COMPAT_STREAM_TYPES_H
#define BROOK_COMPAT_STREAM_TYPES_H

#include "brook/compat/stream_interface.h"

namespace brook::detail {

StreamType streamTypeOf(const abi::Field& field);

/// The scalar or vector that `type` names.
const abi::ElementType* builtinType(StreamType type);

/// A list that did not come from `fieldListOf` is laid out as a C struct of its fields.
const abi::ElementType* elementTypeOf(const StreamType* fields);

}  // namespace brook::detail

#endif
