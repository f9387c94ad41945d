// What the commands of the C++ compiler and the linker are made of.
#pragma once

#include <string>

#include "driver/process.h"
#include "source/language_options.h"

namespace brcc {

/// $CXX, which can hold several words as in `ccache g++`, or else g++.
CommandLine compilerCommand();

/// Keeps the compiler from reading a name as a flag or as a response file.
std::string asOperand(const std::string& name);
/// The folder that holds a file, as an operand.
std::string folderOf(llvm::StringRef file);
bool isCppSource(llvm::StringRef name);

/// The folders and definitions that the compiler must share with brcc.
CommandLine preprocessorFlags(const LanguageOptions& language);

/// Only an earlier program, or an empty file made for the purpose, may be replaced.
bool isReplaceableByProgram(const std::string& name);
/// Completes a command with `-o`, and runs it. `output` is replaced only if that succeeds.
bool linkTo(const std::string& output, CommandLine command, bool isVerbose,
            Diagnostics& diagnostics);

}  // namespace brcc
