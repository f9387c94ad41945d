// Turns the stream and iterator declarators of host code into C++.
//
//     float a<h, w>, x;   =>   Declared<float> a = stream::create<float>(h, w); float x;
//
// This works on tokens as written, so that it reaches macro bodies and skipped arms, where no name
// can be looked up. It can, because C++ never has a type, a name and `<...>` before one of
// `, ; ) =` or `[`, apart from the specialisations that follow the keyword `template`.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <vector>

#include "host/host_text.h"

namespace brcc {

/// `typeNames` tells `Parcel<>`, a stream type, from `less<>`. `diagnostics` may be null.
std::vector<Edit> rewriteDeclarators(llvm::ArrayRef<Token> tokens,
                                     const llvm::StringSet<>& typeNames, Diagnostics* diagnostics);

}  // namespace brcc
