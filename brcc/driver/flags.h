// The table of flags.td.
#pragma once

#include <llvm/Option/OptTable.h>
#include <llvm/Option/Option.h>

namespace brcc::flags {

enum Id : uint8_t {
  INVALID,
#define OPTION(...) LLVM_MAKE_OPT_ID_WITH_ID_PREFIX(, __VA_ARGS__),
#include "driver/flags.inc"
#undef OPTION
};

enum Audience : uint8_t {
  ForAll = llvm::opt::DefaultVis,
  ForModule = ForAll << 1U,
  ForPrograms = ForAll << 2U,
  ForRun = ForAll << 3U,
  ForLsp = ForAll << 4U,
};

class Table : public llvm::opt::GenericOptTable {
public:
  Table();

  /// The row of a flag in the group Letters, or null.
  static const Info* letter(char name);
};

}  // namespace brcc::flags
