// The handles that stream and iterator declarators become.
#ifndef BROOK_HANDLES_H
#define BROOK_HANDLES_H

#include <stddef.h>

#include "brook/abi.h"
#include "brook/element_traits.h"
#include "brook/export.h"
#include "brook/shape.h"
#include "brook/vector_types.h"

namespace brook {

// The members of a handle that use these belong to the old interfaces. See brook/compat/.
enum BRerror : int;
enum StreamType : int;
class StreamInterface;

namespace detail {

struct Handle;
struct HandleAccess;

inline constexpr size_t kUnknownSize = ~size_t{0};

/// What C++ knows about the host's side of a transfer.
struct HostArray {
  /// Null unless it holds scalars or vectors.
  const abi::ElementType* type = nullptr;
  size_t bytes = kUnknownSize;
  /// Whether more memory may follow, as it does after the first row of a matrix.
  bool mayBeRow = false;
};

template <class T>
BROOK_INLINE HostArray hostArrayOf(const volatile T* first, size_t bytes = kUnknownSize) {
  // An optimising compiler may know the size of the whole object.
  return {NumberTraits<T>::get(), bytes,
          __builtin_object_size(const_cast<const T*>(first), 0) > bytes};
}

/// For an overload that takes any integer exactly, so that 0, NULL and `{8}` are never ambiguous.
template <class T>
using IfInteger = decltype(T() % 1);

}  // namespace detail

/// A counted handle to a stream, or to a view of one. Copies share the elements. The element type
/// belongs to the storage, so an assignment may change it.
///
/// It is one pointer, and may be moved with memcpy.
class BROOK_API stream {
public:
  constexpr stream() noexcept = default;
  /// A new stream of zeros.
  stream(const abi::ElementType* type, const Shape& shape);
  stream(const stream& other) noexcept : handle_(other.handle_) {
    if (handle_) retain();
  }
  stream(stream&& other) noexcept : handle_(other.handle_) { other.handle_ = nullptr; }
  stream& operator=(stream other) noexcept {
    swap(other);
    return *this;
  }
  ~stream() {
    if (handle_) release();
  }

  /// `create<float>(h, w)` is `float s<h, w>`.
  template <class T, class... Extents>
  static stream create(Extents... extents) {
    return stream(ElementTraits<T>::get(), Shape(extents...));
  }

  enum class Access : unsigned char { ReadWrite, ReadOnly };

  /// The general form of `Stream<T>::wrap`. Unless `pitches` is null, it has the bytes of a step
  /// along each axis but the last, in the order of `shape`.
  static stream wrap(const abi::ElementType* type, const void* data, const Shape& shape,
                     const size_t* pitches, Access access);

  void swap(stream& other) noexcept {
    detail::Handle* mine = handle_;
    handle_ = other.handle_;
    other.handle_ = mine;
  }

  // Transfers refuse numbers of another kind than the stream's, and an array that is too short.
  // Brook+'s flags, "async" and "nocopy", change nothing: the data is free for use on return.
  // `volatile` only makes a pointer a worse match than an array.

  /// Copies dense host data into the stream.
  void read(const void* source, const char* /*flags*/ = nullptr) const { readFrom(source, {}); }
  template <class T>
  void read(const volatile T* source, const char* /*flags*/ = nullptr) const {
    readFrom(const_cast<const T*>(source), detail::hostArrayOf(source));
  }
  template <class T, size_t Length>
  BROOK_INLINE void read(T (&source)[Length], const char* /*flags*/ = nullptr) const {
    readFrom(source, detail::hostArrayOf(source, sizeof source));
  }

  /// The same from rows that start `rowBytes` apart, or that are dense if that is 0.
  template <class Bytes, class = detail::IfInteger<Bytes>>
  void read(const void* source, Bytes rowBytes) const {
    readFrom(source, {}, rowBytes);
  }
  template <class T, class Bytes, class = detail::IfInteger<Bytes>>
  void read(const volatile T* source, Bytes rowBytes) const {
    readFrom(const_cast<const T*>(source), detail::hostArrayOf(source), rowBytes);
  }
  template <class T, size_t Length, class Bytes, class = detail::IfInteger<Bytes>>
  BROOK_INLINE void read(T (&source)[Length], Bytes rowBytes) const {
    readFrom(source, detail::hostArrayOf(source, sizeof source), rowBytes);
  }

  /// Copies the stream to dense host data.
  void write(void* destination, const char* /*flags*/ = nullptr) const { writeTo(destination, {}); }
  template <class T>
  void write(volatile T* destination, const char* /*flags*/ = nullptr) const {
    writeTo(const_cast<T*>(destination), detail::hostArrayOf(destination));
  }
  template <class T, size_t Length>
  BROOK_INLINE void write(T (&destination)[Length], const char* /*flags*/ = nullptr) const {
    writeTo(destination, detail::hostArrayOf(destination, sizeof destination));
  }

  /// The same to rows that start `rowBytes` apart. The bytes between them are not touched.
  template <class Bytes, class = detail::IfInteger<Bytes>>
  void write(void* destination, Bytes rowBytes) const {
    writeTo(destination, {}, rowBytes);
  }
  template <class T, class Bytes, class = detail::IfInteger<Bytes>>
  void write(volatile T* destination, Bytes rowBytes) const {
    writeTo(const_cast<T*>(destination), detail::hostArrayOf(destination), rowBytes);
  }
  template <class T, size_t Length, class Bytes, class = detail::IfInteger<Bytes>>
  BROOK_INLINE void write(T (&destination)[Length], Bytes rowBytes) const {
    writeTo(destination, detail::hostArrayOf(destination, sizeof destination), rowBytes);
  }

  /// Copies the elements of a stream or view that has the same shape and type.
  void assign(const stream& source) const;
  void assign(const stream* source) const { assign(source ? *source : stream()); }

  /// Whether the work so far on this stream is done. It starts that work, but does not wait.
  bool isSync() const;
  /// Waits for that work, and gives back wrapped memory. Returns false if the wait found an error
  /// and recorded it.
  bool finish() const;

  /// The first error since the last call, if this stream records its errors instead of throwing.
  BRerror error() const;
  /// A line for each error recorded. It is valid until the next one.
  const char* errorLog() const;
  void read(const stream&) const = delete;
  void write(const stream&) const = delete;

  /// The view [low, high), with x first. Axes without bounds are taken whole.
  stream domain(int low, int high) const { return view(1, int4(low), int4(high)); }
  stream domain(int2 low, int2 high) const {
    return view(2, int4(low.x, low.y, 0, 0), int4(high.x, high.y, 0, 0));
  }
  stream domain(int3 low, int3 high) const {
    return view(3, int4(low.x, low.y, low.z, 0), int4(high.x, high.y, high.z, 0));
  }
  stream domain(int4 low, int4 high) const { return view(4, low, high); }
  /// The same with a bound for each axis of the stream.
  stream domain(const unsigned* low, const unsigned* high) const;
  /// The same with `count` bounds on each side, which reach beyond the range of int.
  stream domain(unsigned count, const int64_t* low, const int64_t* high) const;

  /// Another handle to the same elements, which must be as many and have no gaps between them.
  stream reshape(const Shape& shape) const;
  template <class Count, class = detail::IfInteger<Count>>
  stream reshape(Count count) const {
    return reshape(Shape(count));
  }

  /// A view of this rank's slab, a range of the slowest axis that may be empty. Under BRT_MPI it is
  /// only for transfers, which every rank then makes of its own part. Otherwise it is everything.
  stream localPart() const;
  /// Where that slab starts on the slowest axis.
  int64_t localOffset() const;

  /// Whether this is an empty handle, as `float s<>` declares.
  bool isNull() const noexcept { return !handle_; }
  /// Whether this came from `domain`.
  bool isView() const noexcept;
  /// Whether this wraps memory that must not be written.
  bool isReadOnly() const noexcept;
  /// Null for an empty handle.
  const abi::ElementType* elementType() const noexcept;
  /// Of rank 0 for an empty handle.
  Shape shape() const noexcept;
  size_t elementCount() const noexcept;

  /// BrookGPU's form: `stream(getStreamType((float*)0), h, w, -1)`.
  template <class... Numbers>
  stream(const StreamType* fields, Numbers... numbers) {
    const double list[] = {static_cast<double>(numbers)...};
    *this = fromList(fields, list, sizeof...(numbers));
  }
  /// Null for an empty handle.
  operator StreamInterface*() const noexcept;
  StreamInterface* operator->() const;

protected:
  static stream wrapRows(const abi::ElementType* type, const void* data, const Shape& shape,
                         size_t rowBytes, Access access, size_t available = detail::kUnknownSize);

private:
  friend struct detail::HandleAccess;

  static stream fromList(const StreamType* fields, const double* numbers, size_t count);

  stream view(unsigned count, int4 low, int4 high) const {
    const int64_t lows[] = {low.x, low.y, low.z, low.w};
    const int64_t highs[] = {high.x, high.y, high.z, high.w};
    return domain(count, lows, highs);
  }
  void readFrom(const void* source, detail::HostArray array, size_t rowBytes = 0) const;
  void writeTo(void* destination, detail::HostArray array, size_t rowBytes = 0) const;
  void retain() const noexcept;
  void release() const noexcept;

  detail::Handle* handle_ = nullptr;
};

/// Evenly spaced values. They take memory only once the iterator is used as a plain stream.
class BROOK_API iter {
public:
  constexpr iter() noexcept = default;
  /// `type` is float to float4, and `low` and `high` each point to one such value.
  iter(const abi::ElementType* type, const Shape& shape, const void* low, const void* high);

  /// `create<float>({n}, low, high)` is `iter float i<n> = iter(low, high)`.
  template <class T>
  static iter create(const Shape& shape, const T& low, const T& high) {
    return iter(ElementTraits<T>::get(), shape, &low, &high);
  }

  /// BrookGPU's form: `iter(__BRTFLOAT2, h, w, -1, lowX, lowY, highX, highY, -1)`.
  template <class... Numbers>
  iter(StreamType type, Numbers... numbers) {
    const double list[] = {static_cast<double>(numbers)...};
    *this = fromList(type, list, sizeof...(numbers));
  }

  operator stream() const noexcept { return values_; }

  template <class Bound>
  stream domain(Bound low, Bound high) const {
    return values_.domain(low, high);
  }

private:
  friend struct detail::HandleAccess;

  static iter fromList(StreamType type, const double* numbers, size_t count);

  stream values_;
};

namespace detail {

/// Throws unless `handle` is empty or holds elements of `type`.
BROOK_API void requireElementType(const stream& handle, const abi::ElementType* type);

/// Transfers that check the type and the length, and throw even if the stream records its errors.
BROOK_API void readChecked(const stream& destination, const abi::ElementType* type,
                           const void* source, size_t length);
BROOK_API void writeChecked(const stream& source, const abi::ElementType* type, void* destination,
                            size_t length);

}  // namespace detail
}  // namespace brook

#endif
