// The command line, with the flags of BrookGPU and Brook+ that old makefiles still pass.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <string>
#include <vector>

#include "driver/depfile.h"
#include "kernels/kernel_unit.h"
#include "source/clang_invocation.h"
#include "support/diagnostics.h"

namespace brcc {

enum class Command : uint8_t { Translate, Build, Run, Module, Check, Lsp, Devices, Help, Version };

/// What Build and Run give the C++ compiler before the user's flags.
inline constexpr llvm::StringRef kDefaultOptimisation = "-O2";

struct ModuleOptions {
  /// `NAME<ARGUMENT, ...>`, if the module is to hold only this instance of a template.
  std::string instance;
  bool hasHostCode = false;
  /// Whether the input's text comes from there, and not from the file.
  bool readsStandardInput = false;
};

struct Options {
  Command command = Command::Translate;
  std::vector<std::string> inputs;
  /// A prefix for Translate, and the file for Build and Module.
  std::string output;
  std::string header;
  std::optional<Listing> listing;

  LanguageOptions language;
  KernelOptions kernels;
  DiagnosticOptions diagnostics;
  DepfileOptions depfile;
  ModuleOptions module;
  bool keepsOpenCl = false;
  bool checksCalls = true;
  bool onlyParses = false;
  bool isVerbose = false;
  bool usesCache = true;
  bool runsInGdb = false;
  std::vector<std::string> printedPasses;
  bool timesPasses = false;
  /// As written, every flag that may change a translation. They are part of its key in the cache.
  std::vector<std::string> translationFlags;

  /// For the C++ compiler, in Build and Run.
  std::vector<std::string> compilerFlags;
  std::vector<std::string> linkerFlags;
  std::vector<std::string> programArguments;
};

/// `arguments` excludes the program's name.
Options parseOptions(llvm::ArrayRef<const char*> arguments, Diagnostics& diagnostics);

void printHelp(llvm::raw_ostream& out);

}  // namespace brcc
