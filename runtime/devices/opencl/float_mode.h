#ifndef BROOK_DEVICES_OPENCL_FLOAT_MODE_H
#define BROOK_DEVICES_OPENCL_FLOAT_MODE_H

#include <cfenv>

namespace brook::detail {

/// Some drivers change the rounding or flush-to-zero mode as they start, and their compilers raise
/// exceptions that the program may have unmasked. This shields each side from the other.
class FloatModeKeeper {
public:
  FloatModeKeeper() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  FloatModeKeeper(const FloatModeKeeper&) = delete;
  FloatModeKeeper& operator=(const FloatModeKeeper&) = delete;
  ~FloatModeKeeper() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_ = {};
};

}  // namespace brook::detail

#endif
