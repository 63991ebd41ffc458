"""What docs/contributing.md says of the code's shape, beyond the floors that import-linter holds."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

from studypress.results.kinds import all_kinds
from studypress.results.spec import ResultSpec

ROOT = Path(__file__).parents[1]
FOLDERS = {"studypress": ROOT / "generator", "corpus_tools": ROOT / "corpus_tools"}
TREES = {
    ".".join([top, *path.relative_to(folder).with_suffix("").parts]): ast.parse(path.read_text(encoding="utf-8"))
    for top, folder in FOLDERS.items()
    for path in folder.rglob("*.py")
}


def package_of(name):
    while name and f"{name}.__init__" not in TREES:
        name = name.rpartition(".")[0]
    return name


def imported_by(module):
    """Inside functions and for types too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package_of(module))
            yield from (f"{base}.{alias.name}" for alias in node.names)


def test_no_packages_import_each_other_at_any_depth():
    graph = {}
    for module in TREES:
        own = package_of(module)
        graph.setdefault(own, set()).update(set(map(package_of, imported_by(module))) - {own, ""})
    assert "studypress.document" in graph["studypress.document.layouts"]
    TopologicalSorter(graph).prepare()


def names_a_kind(node, kinds, specs):
    match node:
        case ast.Call(ast.Name("isinstance" | "issubclass"), [_, classes]):
            return any(isinstance(each, ast.Name) and each.id in specs for each in ast.walk(classes))
        case ast.Call(ast.Name("getattr" | "hasattr"), [owner, *_]):
            return ast.unparse(owner).endswith("spec")
        case ast.Compare() | ast.comprehension() | ast.Match():
            words = {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)}
            return "kind" in ast.unparse(node) and bool(words & kinds)
        case ast.Call(ast.Name("view_of_kind"), [ast.Constant()]):
            return True
    return False


def test_nothing_outside_the_kinds_asks_which_kind_a_result_is():
    kinds = set(all_kinds())
    specs = {base.__name__ for spec in all_kinds().values() for base in spec.__mro__ if base not in ResultSpec.__mro__}
    for asking in ('r["kind"] == "gate"', "isinstance(s, MeanSpec)", 'getattr(spec, "stat")', 'view_of_kind("gate")'):
        assert names_a_kind(ast.parse(asking).body[0].value, kinds, specs)
    outside = [module for module in TREES if not module.startswith("studypress.results.kinds.")]
    found = [(m, ast.unparse(node)) for m in outside for node in ast.walk(TREES[m]) if names_a_kind(node, kinds, specs)]
    found += [(m, name) for m in outside for name in imported_by(m) if set(name.split(".")[2:4]) - kinds == {"kinds"}]
    assert found == []
