#include "base/modules.h"

#include <dlfcn.h>

namespace brook::detail {
namespace {

namespace fs = std::filesystem;

fs::path findFolder() noexcept {
  Dl_info library = {};
  if (!dladdr(reinterpret_cast<void*>(&findFolder), &library)) return {};
  std::error_code failure;
  return fs::canonical(library.dli_fname, failure).parent_path();
}

/// Found as libbrook is loaded, since its own path may be relative, and never destroyed.
const fs::path& folder = *new fs::path(findFolder());

}  // namespace

fs::path besideLibrary(const char* name) { return folder / name; }

}  // namespace brook::detail
