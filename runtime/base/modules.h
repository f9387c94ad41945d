#ifndef BROOK_BASE_MODULES_H
#define BROOK_BASE_MODULES_H

#include <filesystem>

namespace brook::detail {

/// The path of a module that is installed in the folder of libbrook.
std::filesystem::path besideLibrary(const char* name);

}  // namespace brook::detail

#endif
