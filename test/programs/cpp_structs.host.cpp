#include "cpp_structs.h"

void callFromCpp() {
  brook::Stream<Range> ranges(brook::Shape(2));
  make(ranges);
  std::cout << ranges.toVector()[1].width() << '\n';
}
