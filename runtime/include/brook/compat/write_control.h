// Write queries and write masks, which BrookGPU built on occlusion queries and the depth test.
//
// Both act on the calling thread's kernels that have an `out` parameter and no `vout`, but never on
// the standard library's.
#ifndef BROOK_COMPAT_WRITE_CONTROL_H
#define BROOK_COMPAT_WRITE_CONTROL_H

#include "brook/export.h"

namespace brook {
namespace detail {

/// A counted pointer. It stands in for std::shared_ptr, because <memory> is slow to parse.
class BROOK_API SharedState {
public:
  struct Body;

  constexpr SharedState() noexcept = default;
  explicit SharedState(Body* adopted) noexcept : body_(adopted) {}
  SharedState(const SharedState& other) noexcept;
  SharedState& operator=(SharedState other) noexcept;
  ~SharedState();

  Body* get() const noexcept { return body_; }

private:
  Body* body_ = nullptr;
};

}  // namespace detail

/// Counts the elements that kernels write: those neither discarded nor masked. Copies share it.
class BROOK_API write_query {
public:
  static write_query create();

  /// Starts again from 0.
  void begin() const;
  void end() const;
  /// Whether the count is final, which it is as soon as `end` returns.
  bool poll() const;
  void wait() const {}
  /// Saturates at INT_MAX.
  int count() const;

private:
  detail::SharedState state_;
};

/// A flag for each position of the output streams, all clear at first. Copies share it.
class BROOK_API write_mask {
public:
  static write_mask create(int height, int width);

  /// Only the bound mask has any effect. Binding one unbinds the one before.
  void bind() const;
  void unbind() const;
  void clear() const;

  /// While testing is on, outputs keep their old values where the flag is set.
  void enableTest() const;
  void disableTest() const;
  /// While setting is on, the flag is set wherever an element is written.
  void enableSet() const;
  void disableSet() const;

private:
  detail::SharedState state_;
};

}  // namespace brook

#endif
