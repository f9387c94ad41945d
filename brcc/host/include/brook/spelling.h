// Lets generated code compare the host's macros with those that its kernels were compiled with.
#ifndef BROOK_SPELLING_H
#define BROOK_SPELLING_H

#define BROOK_SPELL_AS_WRITTEN(...) #__VA_ARGS__
#define BROOK_SPELL(...) BROOK_SPELL_AS_WRITTEN(__VA_ARGS__)

namespace brook::detail {

/// Whether two texts are equal but for their spaces.
constexpr bool spellAlike(const char* a, const char* b) {
  for (;; ++a, ++b) {
    while (*a == ' ') ++a;
    while (*b == ' ') ++b;
    if (*a != *b) return false;
    if (*a == '\0') return true;
  }
}

}  // namespace brook::detail

#endif
