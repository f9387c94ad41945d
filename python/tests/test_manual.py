"""Runs the Python in the manual. What a `print` line has after `#` is what it must print."""

import re
from pathlib import Path

import brook
import pytest

ROOT = Path(__file__).parents[2]


def test_the_wheel_has_the_version_of_the_build() -> None:
    assert f'\nversion = "{brook.__version__}"\n' in (ROOT / "pyproject.toml").read_text()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_snippets(page: str, scratch: Path, capsys: pytest.CaptureFixture[str]) -> None:
    text = (ROOT / page).read_text(encoding="utf-8")
    for body, name in re.findall(r"(?ms)^```c\n(// (\w+\.br)\n.*?)^```$", text):
        Path(name).write_text(body, encoding="utf-8")
    code = "".join(re.findall(r"(?ms)^```python\n(.*?)^```$", text))
    shown = re.findall(r"(?m)^ *print\(.*\) +# (.*)$", code)
    assert shown
    exec(compile(code, page, "exec"), {})  # noqa: S102
    assert capsys.readouterr().out.splitlines() == shown
