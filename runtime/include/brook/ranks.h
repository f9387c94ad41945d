// A process's place among those that run the program under BRT_MPI.
//
// Brook+'s headers leave this one out: their programs use the whole namespace, and have variables
// called `rank`.
#ifndef BROOK_RANKS_H
#define BROOK_RANKS_H

#include "brook/control.h"

namespace brook {

/// Without BRT_MPI they are 0 and 1. They are templates so that a program's own are the better
/// match.
template <class = void>
int rank() {
  return detail::ownRank();
}
template <class = void>
int rankCount() {
  return detail::ranksInJob();
}

}  // namespace brook

#endif
