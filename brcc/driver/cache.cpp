#include "driver/cache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <utime.h>

#include "driver/output_files.h"

namespace brcc {
namespace {

namespace fs = llvm::sys::fs;

/// llvm::pruneCache removes only files whose names start so.
constexpr llvm::StringLiteral kEntryPrefix = "llvmcache-";

constexpr llvm::CachePruningPolicy kLimits = {.Interval = std::chrono::seconds(0),
                                              .Expiration = std::chrono::days(30),
                                              .MaxSizeBytes = uint64_t{256} << 20,
                                              .MaxSizeFiles = 4096};

/// An entry is this line and the contents. It covers the key, so a misplaced entry fails too.
std::string checksumLine(const CacheKey& key, llvm::StringRef contents) {
  llvm::BLAKE3 hash;
  hash.update(key.digest());
  hash.update(contents);
  return llvm::toHex(hash.final()) + '\n';
}

std::optional<std::string> folderForCaches() {
  const auto setting = llvm::sys::Process::GetEnv("XDG_CACHE_HOME");
  if (setting && llvm::sys::path::is_absolute(*setting)) return setting;
  const auto home = llvm::sys::Process::GetEnv("HOME");
  if (home && llvm::sys::path::is_absolute(*home)) return *home + "/.cache";
  return std::nullopt;
}

}  // namespace

CacheKey& CacheKey::add(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> parts;
  text.split(parts, scratchName_);
  // With counts and lengths, no two lists of texts give the same bytes.
  hash_.update(std::to_string(parts.size()) + ';');
  for (const llvm::StringRef part : parts) {
    hash_.update(std::to_string(part.size()) + ':');
    hash_.update(part);
  }
  return *this;
}

CacheKey& CacheKey::addContents(llvm::StringRef path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                                  /*RequiresNullTerminator=*/false,
                                                  /*IsVolatile=*/true);
  return add(path).add(buffer ? (*buffer)->getBuffer() : "");
}

CacheKey& CacheKey::addStamp(llvm::StringRef path) {
  fs::file_status status;
  if (fs::status(path, status)) return add(path).add("");
  const auto time = status.getLastModificationTime().time_since_epoch().count();
  return add(path).add(llvm::formatv("{0} {1}", status.getSize(), time).str());
}

std::string CacheKey::digest() const {
  return llvm::toHex(llvm::BLAKE3(hash_).final(), /*LowerCase=*/true);
}

std::optional<Cache> Cache::open(const Installation& installation, llvm::StringRef scratchFolder) {
  // Debugging information, and relative paths, mean something else in another folder.
  llvm::SmallString<128> currentFolder;
  if (fs::current_path(currentFolder)) return std::nullopt;
  CacheKey tools(llvm::sys::path::filename(scratchFolder).str());
  tools.add(BROOK_VERSION)
      .addStamp(installation.executable)
      .addStamp(installation.libraryDirectory + "/libbrook.so")
      .add(currentFolder);

  const std::optional<std::string> base = folderForCaches();
  if (!base) return std::nullopt;
  const std::string folder = *base + "/brook/run";
  if (fs::create_directories(folder, /*IgnoreExisting=*/true, fs::owner_all)) return std::nullopt;
  return Cache(folder, std::move(tools));
}

std::string Cache::pathOf(const CacheKey& key) const {
  return (folder_ + '/' + kEntryPrefix + key.digest()).str();
}

std::optional<std::string> Cache::find(const CacheKey& key) const {
  const std::string path = pathOf(key);
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) return std::nullopt;
  const llvm::StringRef entry = (*buffer)->getBuffer();
  const llvm::StringRef contents = entry.split('\n').second;
  if (!entry.starts_with(checksumLine(key, contents))) return std::nullopt;
  // Pruning goes by the time of access, which many file systems do not keep.
  utime(path.c_str(), nullptr);
  return contents.str();
}

void Cache::store(const CacheKey& key, llvm::StringRef contents) const {
  // With the prefix, a draft that a killed run leaves behind is pruned like an entry.
  const Draft draft(pathOf(key), kEntryPrefix);
  if (!writeNewFile(draft.path(), checksumLine(key, contents) + contents.str()))
    (void)draft.publish();
}

void Cache::prune() const { llvm::pruneCache(folder_, kLimits); }

CachedMemo::CachedMemo(const Cache& cache, std::function<CacheKey()> circumstances)
    : cache_(cache), circumstances_(std::move(circumstances)), key_(circumstances_()) {}

CachedMemo::CachedMemo(const Cache& cache)
    : CachedMemo(cache, [&cache] { return cache.newKey().add("memo"); }) {}

std::optional<std::string> CachedMemo::recall(llvm::StringRef question) const {
  return cache_.find(CacheKey(key_).add(question));
}

void CachedMemo::keep(llvm::StringRef question, llvm::StringRef answer) const {
  if (circumstances_().digest() != key_.digest()) return;
  cache_.store(CacheKey(key_).add(question), answer);
}

}  // namespace brcc
