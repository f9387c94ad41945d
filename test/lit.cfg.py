"""Configures lit. CMake's lit.site.cfg.py loads this file, with the paths of the build."""

import os
import platform
import runpy
import shlex
import shutil
import sys
from typing import Any

import lit.formats

config: Any = globals()["config"]
build = config.brook_binary_dir

config.name = "brook"
config.test_format = lit.formats.ShTest(execute_external=True)
config.available_features.add(platform.machine())
if shutil.which("dpkg-shlibdeps"):
    config.available_features.add("dpkg")
parameters = globals()["lit_config"].params
# `brook-lit -D slow` also runs the tests that take minutes.
if "slow" in parameters:
    config.available_features.add("slow")
config.suffixes = [".br", ".ir", ".test"]
config.excludes = ["Inputs", "runtime", "support"]
config.test_source_root = os.path.join(config.brook_source_dir, "test")
config.test_exec_root = os.path.join(build, "test")

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(build, "bin"), config.llvm_tools_dir, config.environment["PATH"]]
)
config.environment["CXX"] = config.cxx
# This puts another OpenCL driver to the test.
if "OCL_ICD_VENDORS" in os.environ:
    config.environment["OCL_ICD_VENDORS"] = os.environ["OCL_ICD_VENDORS"]
config.environment["XDG_CACHE_HOME"] = os.path.join(build, "cache")
config.environment["POCL_CACHE_DIR"] = os.path.join(build, "cache", "pocl")

support = os.path.join(config.test_source_root, "support")
levels = runpy.run_path(os.path.join(support, "levels.py"))["levels_here"]()
config.available_features.update(levels)

# Compiling is most of the suite's time, so by default it does only what its runs need. See
# docs/testing.md.
build_flags = []
check_flags = []
long_flags = []
if config.is_thorough or "thorough" in parameters:
    config.available_features.add("thorough")
else:
    build_flags = ["-O0", *(f"--isa={level}" for level in levels[-1:])]
    check_flags = ["--one-form", *build_flags]
    long_flags = ["--gpu-form-on-driver"]
    config.environment["POCL_EXTRA_BUILD_FLAGS"] = "-cl-opt-disable"

check_program = os.path.join(support, "check_program.py")
fuzz = os.path.join(config.test_source_root, "fuzz", "fuzz.py")
library = os.path.join(build, "lib")
config.substitutions += [
    ("%python", shlex.quote(sys.executable)),
    ("%check-program", shlex.join([sys.executable, check_program, *check_flags])),
    ("%slow-to-simulate", shlex.join(long_flags)),
    ("%build-flags", shlex.join(build_flags)),
    (r"%build(?!-)", shlex.join(["brcc", "build", *build_flags])),
    ("%fuzz", shlex.join([sys.executable, fuzz])),
    ("%brook-source", shlex.quote(config.brook_source_dir)),
    ("%brook-build", shlex.quote(build)),
    ("%examples", shlex.quote(os.path.join(config.brook_source_dir, "examples"))),
    # What `g++ x.cpp -lbrook` needs while Brook is not installed.
    (
        "%cxx",
        shlex.join([config.cxx, f"-I{build}/include", f"-L{library}", f"-Wl,-rpath,{library}"]),
    ),
]
