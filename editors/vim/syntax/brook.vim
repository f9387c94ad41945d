" Brook is C++ with kernels and streams.
if exists('b:current_syntax')
  finish
endif
runtime! syntax/cpp.vim

let s:builtins =<< trim END
  abs acos acosh all any asin asinh assert atan atan2 atanh atomicAdd atomicAnd
  atomicCompareExchange atomicExchange atomicMax atomicMin atomicOr cbrt ceil clamp clz copysign cos
  cosh cross ctz degrees distance dot erf erfc exp exp2 expm1 extent fabs floor fma fmax fmin fmod
  frac frc frexp groupId groupSize hypot instance instanceInGroup isfinite isinf isnan ldexp len
  length lerp lgamma log log10 log1p log2 max min modf mul_hi normalize pack_4ubyte popcount pow
  printf push radians rint rotate round rsqrt sample saturate sign sin sincos sinh smoothstep sqrt
  step syncGroup tan tanh tgamma trunc unpack_4ubyte
END

syntax keyword brookKeyword discard indexof
" These are keywords only before another word, so a variable may be named out.
syntax match brookQualifier /\v<%(kernel|reduce|out|iter|vout|shared)>\ze%(\s+\w|\s*$)/
syntax match brookQualifier /\v<vout\ze\s*\[[^]]*\]\s*\w/
syntax match brookAttribute /\v<%(Attribute\ze\s*\[|GroupSize\ze\s*\()/
syntax match brookStream /<>/
syntax match brookType /\v<%(bool|char|uchar|short|ushort|int|uint|long|ulong|float|double|fixed|shortfixed|half)[234]?>/
syntax match brookBuiltin /\v<%(as_\l+[234]?|stream\u\w*|iter)\ze\s*\(/
execute 'syntax match brookBuiltin /\v%(\.|-\>|::)@2<!<%('
      \ .. join(split(join(s:builtins)), '|') .. ')\ze\s*\(/'
unlet s:builtins

highlight default link brookKeyword Statement
highlight default link brookQualifier StorageClass
highlight default link brookAttribute PreProc
highlight default link brookStream Special
highlight default link brookType Type
highlight default link brookBuiltin Function

let b:current_syntax = 'brook'
