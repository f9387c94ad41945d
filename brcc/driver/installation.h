// Where the runtime lies. A build tree has the layout of an installed one, and either can be moved.
#pragma once

#include <string>

namespace brcc {

struct Installation {
  std::string includeDirectory;
  std::string libraryDirectory;

  static Installation aroundExecutable(const char* argv0);
};

}  // namespace brcc
