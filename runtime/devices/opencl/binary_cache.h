#ifndef BROOK_DEVICES_OPENCL_BINARY_CACHE_H
#define BROOK_DEVICES_OPENCL_BINARY_CACHE_H

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace brook::detail {

/// Program binaries on disk. An entry holds its whole key and a checksum, and is published by a
/// rename, so a damaged, foreign or half-written one is a miss. So is any failure of the disk.
class BinaryCache {
public:
  /// Uses BRT_CACHE_DIR, or else brook/opencl in the user's cache folder. BRT_CACHE set to 0 or
  /// 1 overrides `isOnByDefault`.
  explicit BinaryCache(bool isOnByDefault);

  bool isEnabled() const { return !folder_.empty(); }
  std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view binary) const;

private:
  std::filesystem::path pathOf(std::string_view key) const;
  void dropLeastRecent() const;

  std::filesystem::path folder_;
};

}  // namespace brook::detail

#endif
