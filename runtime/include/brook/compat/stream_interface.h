// How BrookGPU programs name element types and ask a stream about itself.
#ifndef BROOK_COMPAT_STREAM_INTERFACE_H
#define BROOK_COMPAT_STREAM_INTERFACE_H

#include "brook/abi.h"
#include "brook/element_traits.h"
#include "brook/export.h"

namespace brook {

/// The type of one field. An element type is a list of these that ends with `__BRTNONE`. Types that
/// BrookGPU lacked, such as `int`, have values without names.
enum StreamType : int {
  __BRTNONE,
  __BRTFLOAT,
  __BRTFLOAT2,
  __BRTFLOAT3,
  __BRTFLOAT4,
  __BRTDOUBLE,
  __BRTDOUBLE2,
  __BRTFIXED = 9,
  __BRTFIXED2,
  __BRTFIXED3,
  __BRTFIXED4,
  __BRTSHORTFIXED,
  __BRTSHORTFIXED2,
  __BRTSHORTFIXED3,
  __BRTSHORTFIXED4,
};

namespace detail {

/// The list lasts as long as the program, and a stream made from it has exactly `type`.
BROOK_API const StreamType* fieldListOf(const abi::ElementType* type);

}  // namespace detail

/// Programs may specialise this for their structs.
template <class T>
const StreamType* getStreamType(T* = nullptr) {
  return detail::fieldListOf(ElementTraits<T>::get());
}

/// What a handle points to. It is valid while some handle to that stream or view exists.
class BROOK_API StreamInterface {
public:
  StreamInterface() = delete;
  StreamInterface(const StreamInterface&) = delete;
  ~StreamInterface() = delete;

  /// Slowest axis first. The entries after the last axis are 1.
  const unsigned* getExtents() const;
  unsigned getDimension() const;
  unsigned getFieldCount() const;
  StreamType getIndexedFieldType(unsigned index) const;
};

}  // namespace brook

#endif
