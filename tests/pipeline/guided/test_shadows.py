import pytest

from orchestrator.pipeline.guided.shadows import unshadowed


@pytest.mark.parametrize(
    ("path", "code", "renamed"),
    [
        (
            "a.js",
            "  draw() {\n    const low# = f(low(x));\n    a.low = `low ${low#}`;\n  }",
            "Value",
        ),
        ("a.js", "function draw() {\n  let low# = low(x);\n  return low#;\n}", "Value"),
        ("a.py", "    def f(s):\n        low# = low(s.low)\n        return g(low=low#)", "_value"),
        ("a.py", "def f(s):\n    low = s.low()\n    return low", ""),
    ],
)
def test_only_the_variable_is_renamed(path, code, renamed):
    lines = code.replace("#", "").split("\n")
    assert "\n".join(unshadowed(path, lines)) == code.replace("#", renamed)
