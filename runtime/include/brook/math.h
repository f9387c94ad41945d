// Matrices, complex numbers and quaternions, for kernels and for C++. docs/language.md is their
// reference, and <brook/bilingual.h> says how one text serves both.
#ifndef BROOK_MATH_H
#define BROOK_MATH_H

#include "brook/bilingual.h"
#include "brook/vector_arithmetic.h"

// Kernels have no templates of structs, so the text is read once for each precision.
namespace brook_float {
using Real = float;
#define BROOK_SIZED(size) float##size
#define BROOK_COMPLEX cfloat
#define BROOK_QUAT quat
#include "brook/math/precision.h"
}  // namespace brook_float

namespace brook_double {
using Real = double;
#define BROOK_SIZED(size) double##size
#define BROOK_COMPLEX cdouble
#define BROOK_QUAT dquat
#include "brook/math/precision.h"
}  // namespace brook_double

using brook_double::cdouble;
using brook_double::double2x2;
using brook_double::double3x3;
using brook_double::double4x4;
using brook_double::dquat;
using brook_double::quatFromAxisAngle;
using brook_float::cfloat;
using brook_float::float2x2;
using brook_float::float3x3;
using brook_float::float4x4;
using brook_float::quat;
using brook_float::quatFromAxisAngle;

#endif
