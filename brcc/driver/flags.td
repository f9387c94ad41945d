// The flags of brcc. A row with a HelpText is in `brcc --help`, and options.cpp gives it a meaning.
include "llvm/Option/OptParser.td"

// The commands that know a flag, where not all do.
def ForModule : OptionVisibility;
def ForPrograms : OptionVisibility;
def ForRun : OptionVisibility;
def ForLsp : OptionVisibility;

// The help lists groups by their titles, in alphabetical order.
def Common : OptionGroup<"common">, HelpText<"Flags">;
// These may share a dash, as in `-kt`. Values<> lists the words that one takes, if one follows.
def Letters : OptionGroup<"letters">, Group<Common>;
def Depfile : OptionGroup<"depfile">, HelpText<"Flags for make">;
def Module : OptionGroup<"module">, HelpText<"Flags of module">;
def Compiler : OptionGroup<"compiler">;
def Linker : OptionGroup<"linker">;

class Switch<string name, string help> : Flag<["--"], name>, HelpText<help>;
class Letter<string name> : Flag<["-"], name>, Group<Letters>;
class Short<string name, string value, string help>
    : JoinedOrSeparate<["-"], name>, MetaVarName<value>, HelpText<help>;

// `--name VALUE` and `--name=VALUE`.
multiclass Long<string name, string value, string help> {
  def NAME : Separate<["--"], name>, MetaVarName<value>, HelpText<help>;
  def NAME # Joined : Joined<["--"], name # "=">, Alias<!cast<Option>(NAME)>;
}

def Rest : Option<["--"], "", KIND_REMAINING_ARGS>;

let Group = Common in {
  def Output : Short<"o", "NAME", "the prefix that replaces x, or the program that build writes">;
  def Include : Short<"I", "DIR", "look for included files in DIR">;
  def SystemInclude : JoinedOrSeparate<["-"], "isystem">, Alias<Include>;
  def Define : Short<"D", "NAME[=VALUE]", "define a macro">;
  def Undefine : Short<"U", "NAME", "undefine a macro">;
  def Standard : Joined<["-"], "std=">, MetaVarName<"STANDARD">,
      HelpText<"the dialect of host code (default: gnu++20)">;
  defm HostFlags : Long<"host-flags", "FILE",
      "follow the C++ compiler's flags, which FILE lists one to a line">;
  defm Header : Long<"header", "FILE", "write x.h under another name">;
  defm Emit : Long<"emit", "KIND",
      "print the kernels as ast, ir, opencl or asm, and write nothing">;
  defm Isa : Long<"isa", "LIST",
      "make machine code only for these of sse, avx2, avx512 and native, or none">;
  def Debug : Joined<["-"], "g">, MetaVarName<"[LEVEL]">,
      HelpText<"let a debugger stop in kernels, and show their variables">;
  def NoFma : Switch<"no-fma", "never fuse a multiply with an add">;
  def FastMath : Switch<"fast-math", "allow faster arithmetic that is not IEEE">;
  def ShaderMath : Switch<"shader-math",
      "make zero times anything zero, as old graphics hardware did">;
  def CheckBounds : Switch<"check-bounds",
      "report an index out of range, or a push past its bound">;
  def Remarks : Switch<"remarks", "say what keeps kernels from running at full speed">;
  defm PrintAfter : Long<"print-after", "LIST", "print the IR that these passes leave, or all">;
  def TimePasses : Switch<"time-passes", "print the time that each pass takes">;
  def Gdb : Switch<"gdb", "make run start the program in gdb, with -g">, Visibility<[ForRun]>;
  def NoCache : Switch<"no-cache", "make run rebuild everything, and keep nothing">;
  def Werror : Flag<["-"], "Werror">, HelpText<"treat brcc's warnings as errors">;
  def Help : Switch<"help", "print this text">;
  def Version : Switch<"version", "print the version">;
}

def KeepOpenCl : Letter<"k">, HelpText<"also write the OpenCL C as x.cl">;
def TrustCalls : Letter<"t">, HelpText<"do not check the kernel calls in host code">;
def OnlyParse : Letter<"n">, Values<"l">, HelpText<"check the kernels only, and write nothing">;
def Verbose : Letter<"v">, HelpText<"print the files written or reused, and the commands run">;
def ShortWerror : Letter<"x">, Alias<Werror>, HelpText<"the same as -Werror">;
def ShortHelp : Letter<"h">, Alias<Help>, HelpText<"the same as --help">;

let Group = Depfile in {
  def MD : Flag<["-"], "MD">, HelpText<"write x.cpp.d, a rule that lists the files read">;
  def MMD : Flag<["-"], "MMD">, HelpText<"the same, without system headers">;
  def MF : Short<"MF", "FILE", "write the rule to FILE">;
  def MP : Flag<["-"], "MP">, HelpText<"add an empty rule for each header">;
}

let Group = Module, Visibility = [ForModule] in {
  defm Instance : Long<"instance", "'K<A, B>'", "compile only this instance of the template K">;
  def Host : Switch<"host", "compile the host code too, with the C++ compiler">;
  def Stdin : Switch<"stdin", "take the text of x.br from the standard input">;
}

// Many editors pass this to every server.
def Stdio : Flag<["--"], "stdio">, Visibility<[ForLsp]>;

// Old makefiles never link with brcc, so where it does, `-l` and `-f...` are the C++ compiler's.
let Visibility = [ForPrograms] in {
  def Library : JoinedOrSeparate<["-"], "l">, Group<Linker>;
  def LibraryFolder : JoinedOrSeparate<["-"], "L">, Group<Linker>;
  def ForLinker : Joined<["-"], "Wl,">, Group<Linker>;
  def Pthread : Flag<["-"], "pthread">, Group<Compiler>;
  foreach letter = ["O", "f", "m", "W"] in
    def Compiler_ # letter : Joined<["-"], letter>, Group<Compiler>;
}

// The flags of BrookGPU and Brook+. The two disagree on whether some take a value.
def OldInclude : JoinedOrSeparate<["-"], "i">, Alias<Include>;
def Old_a : Letter<"a">, Values<"default,x800,6800">;
def Old_f : Letter<"f">, Values<"default,cgc,fxc">;
// Joined to its value, this also reads Brook+'s `-pp`.
def Old_p : JoinedOrSeparate<["-"], "p">, Group<Letters>;
def Old_w : JoinedOrSeparate<["-"], "w">, Group<Letters>;
// The precedence puts it after Library.
def Old_l : Option<["-"], "l", OptionKind<"Flag", 2>>, Group<Letters>;
foreach letter = ["N", "A", "S", "y", "d", "r", "c", "e", "s", "b"] in
  def Old_ # letter : Letter<letter>;
