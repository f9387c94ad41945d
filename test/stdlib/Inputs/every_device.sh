#!/bin/sh
# Runs a test program natively, in both OpenCL forms, and under Oclgrind, whose log must stay empty.
set -eux
BRT_RUNTIME=cpu "$1"
BRT_RUNTIME=opencl BRT_OPENCL_FORM=lanes "$1"
BRT_RUNTIME=opencl BRT_OPENCL_FORM=gpu "$1"
: >"$1.log"
BRT_RUNTIME=opencl oclgrind --data-races --log "$1.log" "$1"
head -n 40 "$1.log"
test ! -s "$1.log"
