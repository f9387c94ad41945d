// All of <brook/math.h> for one type `Real`. That header gives the names of the structs as macros.
using std::atan2;
using std::cos;
using std::exp;
using std::fabs;
using std::fmax;
using std::log;
using std::sin;
using std::sqrt;

using Vec2 = BROOK_SIZED(2);
using Vec3 = BROOK_SIZED(3);
using Vec4 = BROOK_SIZED(4);

#include "brook/math/complex.h"
#include "brook/math/matrices.h"
#include "brook/math/quaternions.h"

// In a kernel, `a *= b` follows from `*` by itself.
#define BROOK_COMPOUND(op)                                      \
  template <class A, class B>                                   \
  auto operator op##=(A& a, const B& b)->decltype(a = a op b) { \
    return a = a op b;                                          \
  }
BROOK_COMPOUND(+)
BROOK_COMPOUND(-)
BROOK_COMPOUND(*)
BROOK_COMPOUND(/)

#undef BROOK_COMPOUND
#undef BROOK_SIZED
#undef BROOK_COMPLEX
#undef BROOK_QUAT
