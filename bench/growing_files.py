"""Brook files of any size, each of which grows in one way. Size 1 is that of a real file."""

import random
from collections.abc import Callable


def lines(count: int, line: Callable[[int], str]) -> str:
    return "".join(line(i) + "\n" for i in range(count))


def kernels(size: int) -> str:
    return lines(
        10 * size,
        lambda k: (
            f"""kernel void k{k}(float a<>, float g[], float s, out float o<>) {{
  float x = a * {k + 1}.0f;
  float y = g[indexof(o).x + {k % 5}];
  int i;
  for (i = 0; i < {k % 7 + 2}; i++) {{
    x = x * s + y;
    if (x > {k}.5f) {{
      y -= sqrt(x);
    }} else {{
      y += x * x;
    }}
  }}
  o = x + y;
}}
"""
        ),
    )


def kernels_with_helper(size: int) -> str:
    text = """kernel float3 look(float2 at, float3 grid[][]) {
  float2 low = floor(at), part = at - low;
  float3 top = lerp(grid[low], grid[low + float2(1, 0)], part.x);
  return lerp(top, lerp(grid[low + float2(0, 1)], grid[low + 1], part.x), part.y);
}
"""
    return text + lines(
        4 * size,
        lambda k: (
            f"""kernel void k{k}(float2 at<>, float3 grid[][], out float3 o<>) {{
  float3 first = look(at * {k + 2}.0f, grid);
  o = look(at + first.xy, grid) + look(at - first.yz, grid);
}}"""
        ),
    )


def parameters(size: int) -> str:
    groups = range(2 * size)
    declared = ", ".join(
        f"float4 a{i}<>, float g{i}[][], float c{i}, out float o{i}<>" for i in groups
    )
    body = "".join(
        f"  o{i} = x = (x + dot(a{i}, a{i})) * g{i}[indexof(o0).xy] - c{i};\n" for i in groups
    )
    return f"kernel void k({declared}) {{\n  float x = 0;\n{body}}}\n"


def hash_rounds(size: int) -> str:
    rng = random.Random(1)
    text = "kernel void k(uint4 m<>, uint4 s<>, out uint4 o<>) {\n"
    text += "  uint a = s.x, b = s.y, c = s.z, d = s.w;\n"
    a, b, c, d = "a", "b", "c", "d"
    for _ in range(128 * size):
        shift = rng.randrange(3, 29)
        word = f"m.{rng.choice('xyzw')} + 0x{rng.getrandbits(32):08x}u"
        text += f"  {a} += (({b} & {c}) | (~{b} & {d})) + {word};\n"
        text += f"  {a} = (({a} << {shift}) | ({a} >> {32 - shift})) + {b};\n"
        a, b, c, d = d, a, b, c
    return text + "  o = uint4(a, b, c, d);\n}\n"


def statements(count: int, statement: Callable[[int], str], helpers: str = "") -> str:
    return f"""{helpers}kernel void k(float a<>, float g[][], float s, int n, out float o<>) {{
  float x = a, y = s;
{lines(count, statement)}  o = x + y;
}}
"""


def branches(size: int) -> str:
    return statements(
        30 * size, lambda i: f"  if (x > {i}.5f) y += sqrt(x) * s; else x = x / (y + {i}.0f);"
    )


def early_returns(size: int) -> str:
    return statements(
        20 * size, lambda i: f"  x = x * s + {i}.0f; if (x > y * {i}.5f) {{ o = x; return; }}"
    )


def loops(size: int) -> str:
    return statements(
        10 * size,
        lambda i: (
            f"  float v{i} = x; for (int i = 0; i < n && v{i} < y; i++) v{i} += s * i; "
            f"x += v{i} * {i}.5f;"
        ),
    )


def taps(size: int) -> str:
    return statements(
        25 * size, lambda i: f"  x += {i}.5f * g[indexof(o).xy + float2({i % 15}, {i // 15})];"
    )


def gathers(size: int) -> str:
    return statements(15 * size, lambda i: f"  x += g[float2(x, y + {i}.0f)]; y = y * s + x;")


def library_calls(size: int) -> str:
    return statements(10 * size, lambda i: f"  x = sin(x + {i}.0f) * exp(y); y = pow(y, x) + s;")


def helpers(size: int) -> str:
    count = 9 * size
    text = "kernel float f0(float x, float g[][]) { return g[float2(x, 1)]; }\n" + lines(
        count,
        lambda i: (
            f"kernel float f{i + 1}(float x, float g[][]) {{\n"
            f"  if (x < {i}.0f) return x;\n  return f{i}(x * 0.5f, g) + x;\n}}"
        ),
    )
    return statements(1, lambda _: f"  x = f{count}(x, g);", text)


def members(size: int) -> str:
    count = 16 * size
    return f"""struct Cell {{
{lines(count, lambda i: f"  float m{i};")}}};
kernel void k(Cell a<>, float s, out Cell o<>) {{
{lines(count, lambda i: f"  o.m{i} = a.m{i} * s + a.m{(i + 1) % count};")}}}
"""


def gathered_members(size: int) -> str:
    kinds = ("float", "int", "double", "short")
    return f"""struct Cell {{
{lines(16 * size, lambda i: f"  {kinds[i % 4]} m{i};")}}};
kernel void k(int at<>, Cell g[], out Cell o<>) {{ o = g[at]; o.m0 += 1; }}
"""


def array_in_struct(size: int) -> str:
    return f"""struct Row {{ int length; float v[{32 * size}]; }};
kernel Row bumped(Row r, int i) {{ r.v[i] += 1; return r; }}
kernel void k(Row a<>, Row g[], Row c, int i<>, out Row o<>) {{
  o = i > 0 ? bumped(a, i) : g[i];
  o.v[0] = c.v[i] + g[0].v[i];
}}
"""


def local_array(size: int) -> str:
    length = 1024 * size
    return f"""kernel void k(int i<>, out int o<>) {{
  int zeros[{length}] = {{0}};
  int listed[{length}] = {{{", ".join(str(i * i % 97) for i in range(length))}}};
  zeros[i]++;
  listed[i]++;
  o = zeros[i / 2] + listed[i / 3];
}}
"""


def table(size: int) -> str:
    numbers = ", ".join(f"{i}.25f" for i in range(1024 * size))
    return f"""const float kTable[] = {{{numbers}}};
kernel void k(int i<>, out float o<>) {{ o = kTable[i] + kTable[i + 1]; }}
"""


def reduced_array(size: int) -> str:
    length = 16 * size
    return f"""struct Counts {{ int bins[{length}]; }};
reduce void count(int x<>, reduce Counts counts<>) {{ counts.bins[x % {length}]++; }}
"""


KINDS: dict[str, Callable[[int], str]] = {
    "10 kernels": kernels,
    "4 kernels that share a helper with gathers": kernels_with_helper,
    "8 parameters": parameters,
    "128 hash rounds": hash_rounds,
    "30 branches": branches,
    "20 early returns": early_returns,
    "10 loops": loops,
    "25 taps": taps,
    "15 gathers": gathers,
    "30 calls of sin, exp and pow": library_calls,
    "9 helpers, each calling the next": helpers,
    "16 members": members,
    "16 members of mixed types, gathered": gathered_members,
    "an array of 32 in a struct": array_in_struct,
    "two initialised arrays of 1,024": local_array,
    "a table of 1,024": table,
    "a reduction to 16 counts": reduced_array,
}
