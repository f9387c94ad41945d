// The global functions of BrookGPU that new programs have better means for.
#ifndef BROOK_COMPAT_OPERATORS_H
#define BROOK_COMPAT_OPERATORS_H

#include "brook/export.h"
#include "brook/handles.h"

namespace brook {

/// A reduce function whose accumulator is its second parameter.
using ReduceFunction = void(stream value, stream accumulator);

/// A float stream of the given rank whose one element is +inf.
BROOK_API stream* sentinelStream(int rank);

}  // namespace brook

using ::brook::sentinelStream;

/// For each k in row-major order, `destination[k] = source[indices[k]]`, and then that element v of
/// `source` becomes the accumulator of `update(v, v)`.
BROOK_API void streamGatherOp(const ::brook::stream& destination, const ::brook::stream& indices,
                              const ::brook::stream& source, ::brook::ReduceFunction* update);

/// `fold(source[indices[k]], destination[k])` for each k. Despite its name, it pulls.
BROOK_API void streamScatterOp(const ::brook::stream& destination, const ::brook::stream& indices,
                               const ::brook::stream& source, ::brook::ReduceFunction* fold);

// Host code finds the padding of a `vout` with these.
inline int finite_float(float value) { return __builtin_isfinite(value) != 0; }
inline int isinf_float(float value) { return __builtin_isinf(value) != 0; }
inline int isnan_float(float value) { return __builtin_isnan(value) != 0; }

#endif
