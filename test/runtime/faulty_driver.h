// Makes functions of the OpenCL driver fail.
#ifndef BROOK_TEST_RUNTIME_FAULTY_DRIVER_H
#define BROOK_TEST_RUNTIME_FAULTY_DRIVER_H

#include <string_view>

namespace brook::test {

/// While one lives, the named function gives CL_OUT_OF_RESOURCES. faulty_driver.cpp lists them.
class DriverFault {
public:
  explicit DriverFault(std::string_view function);
  DriverFault(const DriverFault&) = delete;
  DriverFault& operator=(const DriverFault&) = delete;
  ~DriverFault();
};

/// While one lives, `clFinish` and reads call `action` before they wait.
class DuringWaits {
public:
  explicit DuringWaits(void (*action)());
  DuringWaits(const DuringWaits&) = delete;
  DuringWaits& operator=(const DuringWaits&) = delete;
  ~DuringWaits();
};

}  // namespace brook::test

#endif
