#include "namespaces.h"

#include <cstdio>

void callFromCpp() {
  brook::Stream<sim::Body> bodies(brook::Shape(2));
  brook::Stream<float> masses(brook::Shape(1));
  sim::step({4, 5}, sim::Phase::Gas, bodies);
  sim::fill(0.5F, masses);
  std::printf("%g %g\n", bodies.toVector()[1].at.y, masses.toVector()[0]);
}
