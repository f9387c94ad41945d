#include "sema/misspellings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace brcc::sema {
namespace {

/// In a name this long, one wrong letter does not give the name of something else.
constexpr size_t kDistinctLength = 8;

std::set<char> lettersOf(llvm::StringRef name) {
  std::set<char> letters;
  for (const char letter : name) letters.insert(llvm::toLower(letter));
  letters.erase('_');
  return letters;
}

std::string digitsOf(llvm::StringRef name) {
  std::string digits;
  llvm::copy_if(name, std::back_inserter(digits), llvm::isDigit);
  return digits;
}

/// Letters in another order or case, doubled or not doubled; or one wrong letter of many.
bool isSlip(llvm::StringRef name, llvm::StringRef meant, unsigned distance) {
  if (digitsOf(name) != digitsOf(meant)) return false;
  return (distance <= 2 && lettersOf(name) == lettersOf(meant)) ||
         (distance == 1 && meant.size() >= kDistinctLength);
}

}  // namespace

std::string suggest(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> own,
                    llvm::ArrayRef<llvm::StringRef> standard) {
  std::set<std::pair<unsigned, llvm::StringRef>> near;
  for (const llvm::StringRef candidate : own) {
    const unsigned distance = name.edit_distance_insensitive(candidate);
    if (distance <= (name.size() + 1) / 3) near.emplace(distance, candidate);
  }
  for (const llvm::StringRef candidate : standard) {
    const unsigned distance = name.edit_distance_insensitive(candidate);
    if (isSlip(name, candidate, distance)) near.emplace(distance, candidate);
  }
  if (near.empty() || near.begin()->second == name) return "";
  return "; did you mean '" + near.begin()->second.str() + "'?";
}

}  // namespace brcc::sema
