// The words that a program can use without declaring them.
#pragma once

#include <string>
#include <vector>

namespace brcc::lsp {

struct Word {
  enum class Kind : uint8_t { Keyword, Type, Function };

  Kind kind;
  std::string name;
  std::string signature = {};
  std::vector<std::string> parameters = {};
  std::string description = {};
};

std::vector<Word> vocabulary();

}  // namespace brcc::lsp
