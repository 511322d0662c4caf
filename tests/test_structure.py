"""The shape of the code, as docs/code.md describes it."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
LIBRARY = sorted((ROOT / "modelling").rglob("*.py"))
PAGES = [ROOT / "app.py", *sorted((ROOT / "pages").rglob("*.py"))]
SOURCE = [*LIBRARY, *PAGES, *(ROOT / "benchmarks").glob("*.py"), *(ROOT / "sample_data").glob("*.py")]

# A part may import only itself and those on earlier lines.
LAYERS = [
    {"errors", "labels", "numerics", "launcher"},
    {"wording", "cells"},
    {"times"},
    {"charts", "findings"},
    {"roles"},
    {"tables", "multilevel", "sequential"},
    {"seasons", "teams", "races", "samples"},
    {"athletes", "games", "explore"},
    {"debrief"},
    {"saving"},
    {"reports"},
    {"debrief.results"},
]
HEIGHT = {part: height for height, parts in enumerate(LAYERS) for part in parts}


def nodes(file):
    return ast.walk(ast.parse(file.read_text(encoding="utf-8")))


def imported(file):
    for node in nodes(file):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def part_of(module):
    names = module.split(".")[1:]
    return ".".join(names[:2]) if ".".join(names[:2]) in HEIGHT else names[0]


def test_imports_run_one_way():
    upwards = set()
    for file in LIBRARY:
        own = part_of(".".join(file.relative_to(ROOT).with_suffix("").parts))
        for other in {part_of(name) for name in imported(file) if name.startswith("modelling.")} - {own}:
            if own != "__init__" and HEIGHT[other] >= HEIGHT[own]:
                upwards.add(f"{file.relative_to(ROOT)} imports {other}")
    assert upwards == set()


def test_the_library_knows_nothing_of_the_pages():
    assert [f.name for f in LIBRARY for name in imported(f) if name.split(".")[0] in ("streamlit", "pages")] == []


def test_nothing_outside_the_engine_sees_a_fits_insides():
    outside = [file for file in [*LIBRARY, *PAGES] if not {"multilevel", "sequential"} & set(file.parts)]
    inside = re.compile(r"fit\w*\.(design|estimate|posterior)\b|multilevel\.engine")
    assert [file.name for file in outside if inside.search(file.read_text(encoding="utf-8"))] == []


def test_no_text_or_list_is_multiplied_by_a_truth_value():
    def is_sequence(node):
        text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        return text or isinstance(node, ast.JoinedStr | ast.List | ast.Tuple | ast.ListComp)

    def is_truth(node):
        called = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("bool", "any", "all", "isinstance")
        negated = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
        return called or negated or isinstance(node, ast.Compare | ast.BoolOp)

    found = [
        f"{file.relative_to(ROOT)}:{node.lineno}"
        for file in SOURCE
        for node in nodes(file)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        if any(is_sequence(a) and is_truth(b) for a, b in ((node.left, node.right), (node.right, node.left)))
    ]
    assert found == []
