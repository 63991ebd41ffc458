"""The author's own words within the Jinja: what is printed, and the titles and captions that are given as strings."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.visitor import NodeTransformer

from corpus_tools.errors import InputError

from ...model.snapshot import Snapshot
from ..verbatim import Verbatim


def _given_as_words(tree: nodes.Template) -> Iterator[nodes.Node]:
    for call in tree.find_all(nodes.Call):
        name = call.node.name if isinstance(call.node, nodes.Name) else None
        yield from call.args[1:2] if name == "finding" else call.args if name == "headline" else []
        named = ("caption", "title") if name == "finding" else ("caption",)
        yield from (keyword.value for keyword in call.kwargs if keyword.key in named)


def _constants(
    tree: nodes.Template, shown: Iterable[nodes.Node], unless: str = ""
) -> list[nodes.Const | nodes.TemplateData]:
    """What was typed for these expressions, through joins, choices, `set` and any filter but `unless`."""
    assigned: dict[str, list[nodes.Node]] = {}
    for assignment in tree.find_all(nodes.Assign):
        if isinstance(assignment.target, nodes.Name):
            assigned.setdefault(assignment.target.name, []).append(assignment.node)
    found, pending = [], list[nodes.Node | None](shown)
    while pending:
        match node := pending.pop():
            case nodes.Const() | nodes.TemplateData():
                found.append(node)
            case nodes.Concat():
                pending += node.nodes
            case nodes.Add():
                sides = (node.left, node.right)
                pending += (s for s in sides if isinstance(s, nodes.Add) or isinstance(getattr(s, "value", 0), str))
            case nodes.CondExpr():
                pending += (node.expr1, node.expr2)
            case nodes.Filter() if node.name != unless:
                pending.append(node.node)
            case nodes.Name():
                pending += assigned.pop(node.name, ())
    return found


def typed_text(tree: nodes.Template) -> list[tuple[int, str]]:
    """The prose, constants that are printed, findings' titles and captions, each with its first line."""
    printed = [child for output in tree.find_all(nodes.Output) for child in output.nodes]
    found = _constants(tree, [*printed, *_given_as_words(tree)])
    return sorted((node.lineno, str(node.value) if isinstance(node, nodes.Const) else node.data) for node in found)


def with_words_read(
    tree: nodes.Template, environment: Environment, verbatim: Verbatim, snapshot: Snapshot, names: Collection[str]
) -> nodes.Template:
    """Makes a title or a caption hold what the prose can: maths, citations and `{{ … }}`."""
    read: dict[int, nodes.Node] = {}
    for node in _constants(tree, _given_as_words(tree), unless="string"):
        if isinstance(node, nodes.Const) and isinstance(node.value, str):
            masked = verbatim.mask_words(node.value, node.lineno)
            has_braces = not snapshot.has_first_rules and ("{{" in masked or ("{%" in masked and "%}" in masked))
            if has_braces and (snapshot.format.reads_all_braces or _is_meant(masked, tree, environment, names)):
                read[id(node)] = nodes.Concat(list(_parsed(masked, environment, node.lineno)))
            elif masked != node.value:
                read[id(node)] = _words(masked)

    class Replacing(NodeTransformer):
        def visit_Const(self, node: nodes.Const, *_: Any) -> nodes.Node:
            return read[id(node)].set_lineno(node.lineno, override=True) if id(node) in read else node

    return Replacing().visit(tree) if read else tree


def _is_meant(masked: str, tree: nodes.Template, environment: Environment, names: Collection[str]) -> bool:
    """It calls something, or uses only what the page knows. "The prompt {{ question }}" does neither."""
    try:
        parsed = nodes.Concat(list(_parsed(masked, environment, 1)))
    except (TemplateSyntaxError, InputError):
        return False
    known = {*names, "loop", *(name.name for name in tree.find_all(nodes.Name) if name.ctx != "load")}
    return bool(parsed.find(nodes.Call)) or all(name.name in known for name in parsed.find_all(nodes.Name))


def _words(masked: str) -> nodes.Filter:
    return nodes.Filter(nodes.Const(masked), "_words", [], [], None, None)


def _parsed(masked: str, environment: Environment, line: int) -> Iterator[nodes.Expr]:
    try:
        body = environment.parse(masked).body
    except TemplateSyntaxError as error:
        error.lineno = line
        raise
    for output in body:
        if not isinstance(output, nodes.Output):
            fix = "Use `{{ a if condition else b }}`."
            raise InputError("a title or a caption cannot hold `{% %}`", place=f"line {line}", fix=fix)
        yield from (_words(node.data) if isinstance(node, nodes.TemplateData) else node for node in output.nodes)
