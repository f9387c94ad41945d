#!/usr/bin/env bash
# dpkg-shlibdeps without the MPI module, which is loaded only on request: the package suggests MPI.
arguments=()
for argument in "$@"; do
  [[ $argument == */libbrook-mpi.so ]] || arguments+=("$argument")
done
exec dpkg-shlibdeps "${arguments[@]}"
