#include "devices/opencl/binary_cache.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <vector>

#include "base/environment.h"
#include "base/fail.h"

namespace brook::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".brookcl";
constexpr uintmax_t kMostBytes = uintmax_t{256} << 20;

size_t hashOf(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

/// An entry is this line, the key, and the binary.
std::string headerFor(std::string_view key, std::string_view binary) {
  return concat("brook-cache-1 ", key.size(), " ", binary.size(), " ", hashOf(binary), "\n");
}

fs::path chooseFolder(bool isOnByDefault) {
  const std::string_view setting = environment("BRT_CACHE");
  if (setting.empty() ? !isOnByDefault : setting == "0") return {};
  if (const fs::path folder = environment("BRT_CACHE_DIR"); !folder.empty()) return folder;
  if (const fs::path base = environment("XDG_CACHE_HOME"); base.is_absolute())
    return base / "brook/opencl";
  if (const fs::path home = environment("HOME"); !home.empty()) return home / ".cache/brook/opencl";
  return {};
}

}  // namespace

BinaryCache::BinaryCache(bool isOnByDefault) : folder_(chooseFolder(isOnByDefault)) {}

fs::path BinaryCache::pathOf(std::string_view key) const {
  return folder_ / concat(hashOf(key), kExtension);
}

std::optional<std::string> BinaryCache::find(std::string_view key) const {
  if (!isEnabled()) return std::nullopt;
  const fs::path path = pathOf(key);
  std::error_code failure;
  const uintmax_t size = fs::file_size(path, failure);
  if (failure || size > kMostBytes) return std::nullopt;
  std::string entry(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(entry.data(), std::ssize(entry)))
    return std::nullopt;

  const size_t headerEnd = entry.find('\n');
  if (headerEnd == std::string::npos || entry.compare(headerEnd + 1, key.size(), key) != 0)
    return std::nullopt;
  std::string binary = entry.substr(headerEnd + 1 + key.size());
  if (!entry.starts_with(headerFor(key, binary))) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), failure);
  return binary;
}

void BinaryCache::store(std::string_view key, std::string_view binary) const {
  if (!isEnabled() || binary.empty()) return;
  std::error_code failure;
  fs::create_directories(folder_, failure);
  const fs::path draft = folder_ / concat(hashOf(key), ".", gettid(), kExtension);
  std::ofstream file(draft, std::ios::binary);
  file << headerFor(key, binary) << key << binary;
  file.close();
  if (file) fs::rename(draft, pathOf(key), failure);
  if (!file || failure) fs::remove(draft, failure);
  dropLeastRecent();
}

void BinaryCache::dropLeastRecent() const {
  std::error_code failure;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (fs::directory_iterator entry(folder_, failure); entry != fs::directory_iterator();
       entry.increment(failure)) {
    if (entry->path().extension() == kExtension)
      entries.emplace_back(entry->last_write_time(failure), entry->path());
  }
  std::ranges::sort(entries, std::greater());
  uintmax_t total = 0;
  for (const auto& [time, path] : entries) {
    const uintmax_t size = fs::file_size(path, failure);
    if (!failure) total += size;
    if (total > kMostBytes) fs::remove(path, failure);
  }
}

}  // namespace brook::detail
