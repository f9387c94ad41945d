// Runs other programs. No shell is involved, so every argument stays text.
#pragma once

#include <string>
#include <vector>

#include "support/diagnostics.h"

namespace brcc {

using CommandLine = std::vector<std::string>;

/// On one line, which it ends.
std::string spellCommand(const CommandLine& command);

/// Returns the exit status; as in a shell, that is 128 plus the number of a fatal signal.
int runCommand(const CommandLine& command, bool isVerbose, Diagnostics& diagnostics);

struct Ending {
  int status = 0;
  /// The errno that kept it from starting, or 0.
  int error = 0;
};

/// For any thread. What the command prints is appended to the file `log`.
Ending runLogged(const CommandLine& command, const std::string& log);
/// Reports why a command could not start, if it could not.
void explain(const Ending& ending, const CommandLine& command, Diagnostics& diagnostics);

/// Ctrl-C reaches the children too. While one of these exists brcc outlives them, to remove its
/// temporary files.
class InterruptShield {
public:
  InterruptShield();
  InterruptShield(const InterruptShield&) = delete;
  InterruptShield& operator=(const InterruptShield&) = delete;
  ~InterruptShield();

private:
  void (*previous_)(int);
};

}  // namespace brcc
