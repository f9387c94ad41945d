#!/bin/sh
# every_device.sh quick|thorough PROGRAM
# Runs a test program natively and in the GPU form. A thorough run adds the form for CPU drivers, and
# Oclgrind, whose log must stay empty.
set -eux
BRT_RUNTIME=cpu "$2"
BRT_RUNTIME=opencl BRT_OPENCL_FORM=gpu "$2"
[ "$1" = thorough ] || exit 0
BRT_RUNTIME=opencl BRT_OPENCL_FORM=lanes "$2"
: >"$2.log"
BRT_RUNTIME=opencl oclgrind --data-races --log "$2.log" "$2"
head -n 40 "$2.log"
test ! -s "$2.log"
