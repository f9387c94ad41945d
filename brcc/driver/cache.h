// What `brcc run` and Python keep between runs: files, each under a digest of all that went into
// it.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/BLAKE3.h>

#include <functional>
#include <optional>
#include <string>

#include "driver/installation.h"
#include "support/memo.h"

namespace brcc {

class CacheKey {
public:
  /// Each run works in a temporary folder of a new name, which the key leaves out of all text.
  explicit CacheKey(std::string scratchName) : scratchName_(std::move(scratchName)) {}

  CacheKey& add(llvm::StringRef text);
  /// Adds the file's name and bytes.
  CacheKey& addContents(llvm::StringRef path);
  /// Adds the file's name, size and time, for a program or library that is too large to read.
  CacheKey& addStamp(llvm::StringRef path);

  std::string digest() const;

private:
  std::string scratchName_;
  llvm::BLAKE3 hash_;
};

/// An entry has a checksum and is published by a rename, so runs need no lock. A damaged entry, or
/// any failure of the disk, is a miss.
class Cache {
public:
  /// Every key will cover the installation and the current folder. Returns nothing if the user has
  /// no folder for caches.
  static std::optional<Cache> open(const Installation& installation, llvm::StringRef scratchFolder);

  CacheKey newKey() const { return tools_; }
  std::optional<std::string> find(const CacheKey& key) const;
  void store(const CacheKey& key, llvm::StringRef contents) const;
  /// Removes the entries used least recently, if the cache has grown too large.
  void prune() const;

private:
  Cache(std::string folder, CacheKey tools)
      : folder_(std::move(folder)), tools_(std::move(tools)) {}

  std::string pathOf(const CacheKey& key) const;

  std::string folder_;
  CacheKey tools_;
};

/// Keeps answers in a cache.
class CachedMemo : public Memo {
public:
  /// `circumstances` makes a key of what all the answers depend on. None is kept once that changes,
  /// since it may then belong to neither state.
  CachedMemo(const Cache& cache, std::function<CacheKey()> circumstances);
  /// For answers that depend on their questions alone.
  explicit CachedMemo(const Cache& cache);

  std::optional<std::string> recall(llvm::StringRef question) const override;
  void keep(llvm::StringRef question, llvm::StringRef answer) const override;

private:
  const Cache& cache_;
  std::function<CacheKey()> circumstances_;
  CacheKey key_;
};

}  // namespace brcc
