// Listing the devices, and choosing one for a thread.
#ifndef BROOK_DEVICE_H
#define BROOK_DEVICE_H

#include "brook/export.h"

namespace brook {

namespace detail {
class DeviceList;
}  // namespace detail

/// Describes a device, which is opened only once a thread uses it.
class Device {
public:
  /// What `deviceName` returns while this device is in use.
  const char* name() const { return name_; }
  /// "cpu" for the native device, "cal" for an OpenCL GPU, and "opencl" for any other.
  const char* getType() const { return type_; }
  /// The index that BRT_ADAPTER would take, and negative for the native device.
  int adapter() const { return adapter_; }
  /// What its driver lacks, such as "doubles, denormal floats". Empty if nothing.
  const char* shortcomings() const { return shortcomings_; }

private:
  friend class detail::DeviceList;
  Device(const char* name, const char* type, int adapter, const char* shortcomings)
      : name_(name), type_(type), adapter_(adapter), shortcomings_(shortcomings) {}

  const char* name_;
  const char* type_;
  int adapter_;
  const char* shortcomings_;
};

/// An array of `*count` devices that lasts as long as the process, or null if there are none.
/// `kind` is "all", "cpu", "opencl", or "cal": the GPUs, or the current device if there is no GPU.
BROOK_API Device* getDevices(const char* kind, unsigned* count);

/// Runs this thread's later calls on the first of `devices`, or with none, on the default device.
/// Returns the previous choice, and stores its length in `oldCount` unless that is null.
BROOK_API Device* useDevices(const Device* devices, unsigned count, unsigned* oldCount = nullptr);

}  // namespace brook

#endif
