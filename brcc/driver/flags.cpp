#include "driver/flags.h"

#include "driver/options.h"

namespace brcc {
namespace flags {
namespace {

using llvm::opt::DefaultVis;

#define PREFIX(NAME, VALUE)                             \
  constexpr llvm::StringLiteral NAME##_ended[] = VALUE; \
  constexpr llvm::ArrayRef<llvm::StringLiteral> NAME(NAME##_ended, std::size(NAME##_ended) - 1);
#include "driver/flags.inc"
#undef PREFIX

constexpr Table::Info kRows[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO_WITH_ID_PREFIX(, __VA_ARGS__),
#include "driver/flags.inc"
#undef OPTION
};

constexpr const char* kUsage =
    R"(brcc [flags] x.br             write x.cpp and x.h; then: g++ x.cpp -lbrook
  brcc build [flags] FILE... -o APP  build a program from .br, C++, C and object files
  brcc run [flags] FILE... [-- ARG]  build a program, run it, and pass on its exit status
  brcc module [flags] x.br           write x.so, which Python and C programs can load
  brcc check [flags] x.br...         report errors and write nothing
  brcc lsp [flags]                   serve an editor, by the Language Server Protocol
  brcc devices                       list the devices that programs can run on

Examples:
  brcc run saxpy.br
  brcc build kernels.br main.cpp -I include -o app)";

constexpr const char* kEpilogue = R"(
build and run pass these to the C++ compiler, which is $CXX or g++:
  -l LIB  -L DIR  -O...  -g...  -f...  -m...  -W...  -pthread

Accepted for old makefiles, and without effect:
  -p TARGET  -f [COMPILER]  -a [ARCH]  -w SIZE  -n l  -pp  -N -A -S -y -l -d -r -c -e -s -b

The program chooses its device when it starts: set BRT_RUNTIME to cpu or opencl.
'man brcc' says more.
)";

}  // namespace

Table::Table() : GenericOptTable(kRows) {}

const Table::Info* Table::letter(char name) {
  const Info* row = llvm::find_if(kRows, [&](const Info& each) {
    return each.GroupID == Letters && each.getName()[0] == name;
  });
  return row == std::end(kRows) ? nullptr : row;
}

}  // namespace flags

void printHelp(llvm::raw_ostream& out) {
  flags::Table().printHelp(out, flags::kUsage, "Compiles programs in the Brook stream language.",
                           /*ShowHidden=*/false, /*ShowAllAliases=*/false, llvm::opt::Visibility());
  out << flags::kEpilogue;
}

}  // namespace brcc
