#pragma once

#include <compare>
#include <cstdint>

namespace brcc {

/// A place in a file that the user wrote. Lines and columns count from 1; line 0 means nowhere.
struct Location {
  /// From Diagnostics::addFile.
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;

  bool isValid() const { return line != 0; }
  auto operator<=>(const Location&) const = default;
};

}  // namespace brcc
