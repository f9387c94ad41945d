"""What an editor sees of `brcc lsp`."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from lsp_client import Client, Json, position, span

PROGRAM = """\
#define GAIN(v) (2 * (v))
namespace sim {
/// A point mass.
struct Body final { float3 place; float mass; };
enum class Kind { Air, Rock };
inline namespace v1 { kernel float weigh(Body body) { return body.mass; } }
}
typedef struct { sim::Body first; int count; } Pair;
const float kScale = 0.5f;
kernel float twice(float x);
kernel float2 twice(float2 v) { return 2 * v; }
// Doubles a number.
kernel float twice(float x) { return 2 * x; }
kernel Pair operator+(Pair p, Pair q) { return p; }
template <typename T> kernel T same(T value) { return value; }
kernel void k(Pair pairs<>, float table[], out float o<>) {
  auto sum = pairs + pairs;
  float x = weigh(sum.first);
  for (int i = 0; i < 3; i++) { float x = i; o = x; }
  o = GAIN(x) + twice(float2(x, x)).y + twice(kScale) + clamp(x, 0, 1);
}
"""


class Session(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name) / "a bé#%"
        self.folder.mkdir()
        self.client = self.start()

    def start(self, *flags: str, capabilities: Json = None) -> Client:
        client = Client(*flags, capabilities=capabilities)
        self.addCleanup(client.stop)
        return client

    def open(self, text: str, name: str = "p.br") -> str:
        return self.client.open(self.folder / name, text)

    def ask(self, feature: str, marked: str) -> Json:
        """Asks at the `$` of a text."""
        uri = self.open(marked.replace("$", ""))
        return self.client.ask(feature, uri, position(marked, marked.index("$")))


class Diagnostics(Session):
    def only(self, uri: str) -> Json:
        [diagnostic] = self.client.diagnostics(uri)
        return diagnostic

    def test_ranges_count_utf16_on_any_lines(self) -> None:
        for start in ["", "\ufeff", "\ufeff\r\n\r\n", "//\r//\n"]:
            text = start + "kernel void k(out float o<>) { /* é😀 */\to = nothing; }\r\n"
            error = self.only(self.open(text))
            self.assertEqual(error["range"], span(text, "nothing"))
            self.assertEqual((error["severity"], error["code"][0]), (1, "B"))

    def test_edits_apply_in_order(self) -> None:
        text = "// 😀\r\nkernel void k(out float o<>) { /*😀*/ o = nothing; }"
        uri = self.open(text)
        middle = text.replace("nothing", "1 +\nother")
        self.client.change(
            uri,
            {"range": span(text, "nothing"), "text": "1 +\nother"},
            {"range": span(middle, "oth"), "text": "anoth"},
        )
        self.assertEqual(self.only(uri)["range"], span(middle.replace("oth", "anoth"), "another"))
        self.client.change(uri, {"text": PROGRAM})
        self.assertEqual(self.client.diagnostics(uri), [])

    def test_closing_clears(self) -> None:
        uri = self.client.open("untitled:Untitled-1", "kernel void k(out float o<>) { o = ; }")
        self.assertIn("expression", self.only(uri)["message"])
        self.client.close(uri)
        self.assertEqual(self.client.diagnostics(uri), [])

    def test_host_code_is_checked(self) -> None:
        text = "kernel void k(out float o<>) { o = 1; }\nint main() { int s<4>; k(s);\nlost(); }"
        ranges = [each["range"] for each in self.client.diagnostics(self.open(text))]
        self.assertEqual(ranges, [span(text, "s", "; k("), span(text, "lost")])

    def test_notes_are_related(self) -> None:
        text = "kernel void k(out float o<>) { float twin = 1;\nfloat twin = 2; o = twin; }"
        [note] = self.only(self.open(text))["relatedInformation"]
        self.assertEqual(note["location"]["range"], span(text, "twin"))

    def test_headers_and_their_buffers(self) -> None:
        header = self.folder / "h.brh"
        broken = "kernel float one() { return lost; }"
        header.write_bytes(b"\xef\xbb\xbf" + broken.encode() + b" // \xe9\n")
        text = '\n#include "h.brh"\nkernel void k(out float o<>) { o = one(); }'
        uri = self.open(text)
        error = self.only(uri)
        self.assertEqual(error["range"], span(text, '#include "h.brh"'))
        place = {"uri": header.as_uri(), "range": span(broken, "lost")}
        self.assertEqual(error["relatedInformation"][0]["location"], place)
        [found] = self.client.ask("definition", uri, span(text, "one")["start"])
        self.assertEqual(found, {"uri": header.as_uri(), "range": span(broken, "one")})
        [found] = self.client.ask("definition", uri, span(text, "brh")["start"])
        self.assertEqual(found["uri"], header.as_uri())

        buffer = self.open(broken.replace("lost", "1"), "h.brh")
        self.assertEqual(self.client.diagnostics(uri), [])
        self.client.close(buffer)
        self.assertEqual(self.only(uri), error)

    def test_a_header_that_was_never_saved(self) -> None:
        self.open("kernel float one() { return 1; }", "new.brh")
        uri = self.open('#include "new.brh"\nkernel void k(out float o<>) { o = one(); }')
        self.assertEqual(self.client.diagnostics(uri), [])

    def test_flags(self) -> None:
        (self.folder / "inner").mkdir()
        (self.folder / "inner/h.h").write_text("#define C 1\n")
        (self.folder / "compile_flags.txt").write_text("-Wall\n-I\ninner\n-DB=1\n")
        self.client = self.start("--stdio", "-DA=1")
        uri = self.open('#include "h.h"\nkernel void k(out float o<>) { o = A + B + C; }')
        self.assertEqual(self.client.diagnostics(uri), [])


class Names(Session):
    def test_definitions(self) -> None:
        for text in [PROGRAM, PROGRAM.replace("  o = GAIN", "  x = (1 + ;\n  o = GAIN")[:-2]]:
            uri = self.open(text)
            for word, use, declaration in [
                ("Body", "typedef", "struct "),
                ("mass", "body.", "place;"),
                ("first", "sum.", "typedef"),
                ("Pair", "void k", "count; }"),
                ("weigh", "float x = ", ""),
                ("pairs", "auto", ""),
                ("x", "o = ", "i++)"),
                ("x", "o = GAIN(", "pairs + pairs"),
                ("i", "i < 3;", "(int"),
                ("GAIN", "o = x", ""),
                ("kScale", ".y + twice", ""),
                ("T", "T> kernel", "typename"),
            ]:
                at = span(text, word, use)["end"]
                expected = [{"uri": uri, "range": span(text, word, declaration)}]
                self.assertEqual(self.client.ask("definition", uri, at), expected, word)

    def test_overloads_and_operators(self) -> None:
        uri = self.open(PROGRAM)
        for use, declaration in [
            (span(PROGRAM, "twice", "o = GAIN"), span(PROGRAM, "twice", "kernel float2")),
            (span(PROGRAM, "twice", ".y +"), span(PROGRAM, "twice", "Doubles")),
            (span(PROGRAM, "+", "auto"), span(PROGRAM, "operator")),
        ]:
            [found] = self.client.ask("definition", uri, use["start"])
            self.assertEqual(found["range"], declaration)

    def test_references(self) -> None:
        uri = self.open(PROGRAM)
        at = span(PROGRAM, "pairs")["start"]
        found = self.client.ask("references", uri, at, context={"includeDeclaration": False})
        expected = [span(PROGRAM, "pairs", "sum = "), span(PROGRAM, "pairs", "pairs + ")]
        self.assertEqual([each["range"] for each in found], expected)

    def test_hover(self) -> None:
        for old, new, expected in [
            ("twice(kS", "tw$ice(kS", "kernel float twice(float x)\n\nDoubles a number."),
            ("(sum.", "(s$um.", "Pair sum"),
            ("(kScale", "($kScale", "const float kScale = 0.5f"),
            ("= GAIN", "= $GAIN", "#define GAIN(v) (2 * (v))"),
            ("body.mass", "body.place.x$y.x", "float2 xy"),
            ("clamp", "cl$amp", "T clamp(T x, T low, T high)"),
            (
                "(Body",
                "($Body",
                "struct Body final {\n  float3 place;\n  float mass;\n}\n\nA point mass.",
            ),
        ]:
            shown = self.ask("hover", PROGRAM.replace(old, new))["contents"]["value"]
            self.assertIn(expected, shown)
        self.assertIsNone(self.ask("hover", PROGRAM + "// tw$ice"))

    def offered(self, ending: str) -> list[str]:
        return [item["label"] for item in self.ask("completion", PROGRAM + ending)["items"]]

    def test_completion_of_names(self) -> None:
        names = self.offered("kernel void m(float a<>) {\n  { int gone; }\n  int near;\n  a = tw$")
        self.assertEqual(names[:2], ["near", "a"])
        wanted = {"twice", "sim", "Pair", "kScale", "GAIN", "sqrt", "float4", "indexof", "out"}
        self.assertLessEqual(wanted, set(names))
        self.assertFalse({"gone", "pairs", "weigh", "mass"} & set(names))
        self.assertIn("weigh", self.offered("using namespace sim;\nkernel void m() { $ }"))
        self.assertIn("field", self.offered("int main() {\n  float field<4, 4>;\n  k($\n}"))
        for ending in ["// tw$", "/* tw$ */", 'int main() { puts("tw$"); }', "float f = 1.$"]:
            self.assertEqual(self.offered(ending), [], ending)

    def test_completion_of_members(self) -> None:
        for expression, expected in [
            ("p.$", ["first", "count"]),
            ("all[1].first.pl$", ["place", "mass"]),
            ("p.first.place.$\n  p.count = 1;\n}", ["x", "y", "z", "xy", "xyz"]),
            ("auto q = p.first; q.place.xy.$", ["x", "y", "xy"]),
            ("GAIN(p.$)", ["first", "count"]),
            ("sim::$", ["Body", "Kind", "v1", "weigh"]),
            ("sim::Kind::$", ["Air", "Rock"]),
        ]:
            head = "kernel void m(Pair p<>, Pair all[]) {\n  "
            self.assertEqual(self.offered(head + expression), expected, expression)

    def test_signature_help(self) -> None:
        shown = self.ask("signatureHelp", PROGRAM + "int main() { k(f(1, 2), $")
        [signature] = shown["signatures"]
        self.assertEqual(
            signature["parameters"][shown["activeParameter"]]["label"], "float table[]"
        )

    def test_outline(self) -> None:
        text = PROGRAM.replace("return p; }", "if (p") + "int main() { int local; "
        flat = self.client.ask("documentSymbol", self.open(text))
        self.assertIn(
            ("mass", "Body"), [(each["name"], each.get("containerName")) for each in flat]
        )
        nests = {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}
        self.client = self.start(capabilities={"textDocument": nests})
        top = self.client.ask("documentSymbol", self.open(text))
        self.assertEqual(
            [each["name"] for each in top],
            ["sim", "Pair", "kScale", "twice", "twice", "twice", "operator+", "same", "k", "main"],
        )
        self.assertEqual([each["name"] for each in top[0]["children"]], ["Body", "Kind", "v1"])
        self.assertEqual(top[-2]["selectionRange"], span(text, "k", "kernel void"))
        self.assertEqual(top[-1]["children"], [])


class Protocol(Session):
    def test_bad_messages_get_errors(self) -> None:
        for body, code in [(b"{", -32700), (b"[]", -32600), (b'{"id": "a"}', -32600)]:
            self.client.write(body)
            self.assertEqual(self.client.response()["error"]["code"], code)
        self.assertEqual(self.client.exchange("no/such", {})["error"]["code"], -32601)
        self.assertEqual(self.client.exchange("textDocument/hover", {})["error"]["code"], -32602)
        self.client.notify("$/cancelRequest", {"id": 1})
        self.client.notify("textDocument/didChange", {"textDocument": 3})
        far = {"line": 10**9, "character": 10**9}
        self.assertIsNone(self.client.ask("hover", "file:///not/open.br", far))
        self.assertIsNone(self.client.ask("hover", self.open(PROGRAM), far))

    def test_the_end_of_the_input(self) -> None:
        for traffic, complaint in [(b"", b""), (b"Hello\r\n\r\n", b"no Content-Length")]:
            ended = subprocess.run(["brcc", "lsp"], input=traffic, capture_output=True, check=False)
            self.assertEqual((ended.returncode, ended.stdout), (1, b""))
            self.assertIn(complaint, ended.stderr)


if __name__ == "__main__":
    unittest.main()
