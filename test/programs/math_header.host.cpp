#include "math_header.h"

#include <brook/math.h>

#include <cstdio>

void callFromCpp() {
  brook::Stream<cfloat> zs(brook::Shape(2));
  brook::Stream<float2x2> ms(brook::Shape(2));
  spin(zs, ms);
  const float2 turned = ms.toVector()[1] * float2(1, 2);
  std::printf("%g %g %g\n", turned.x, turned.y, abs(zs.toVector()[1] * 3));
}
