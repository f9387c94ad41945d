#include "devices/cpu/isa.h"

#include <algorithm>
#include <string_view>

#include "base/environment.h"
#include "base/fail.h"
#include "brook/abi.h"

namespace brook::detail {
namespace {

#if defined(__x86_64__)
constexpr std::string_view kLevelNames[abi::kLevelCount] = {"sse", "avx2", "avx512"};

unsigned bestLevel() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) return 2;
  if (__builtin_cpu_supports("x86-64-v3")) return 1;
  if (__builtin_cpu_supports("x86-64-v2")) return 0;
  fail("the cpu device needs a processor with SSE 4.2");
}

unsigned chooseLevel() {
  const std::string_view name = environment("BRT_ISA");
  if (name.empty()) return bestLevel();
  const unsigned named = std::ranges::find(kLevelNames, name) - kLevelNames;
  if (named == abi::kLevelCount)
    fail("unknown instruction set '", name, "' in BRT_ISA; use 'sse', 'avx2' or 'avx512'");
  return std::min(named, bestLevel());
}
#else
unsigned chooseLevel() { return 0; }
#endif

}  // namespace

unsigned isaLevel() {
  static const unsigned level = chooseLevel();
  return level;
}

abi::NativeFunction* nativeCode(abi::NativeFunction* const (&code)[abi::kLevelCount],
                                unsigned level) {
  while (level > 0 && !code[level]) --level;
  return code[level];
}

}  // namespace brook::detail
