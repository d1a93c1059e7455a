import re

from conftest import ROOT


def test_the_manual_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL):
        exec(example, names)
    printed = capsys.readouterr().out
    assert "(drive van1 " in printed and "['c', 'b', 'a']" in printed and "SOLVED_SATISFICING" in printed
