"""Bundle the definitions that some code needs from this package's modules into one standalone file.

The output is the source itself, without type annotations and unused methods. Conflicting names are prefixed
with their module's name, and `InputError` becomes a `ValueError` with the same message.
"""

import ast
import inspect
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from itertools import accumulate
from types import ModuleType
from typing import Any, NamedTuple

from .. import errors
from ..text import load_catalogue

CORE_PACKAGE = __name__.rsplit(".", 2)[0]  # "core" or "fitscope.core"
SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SIGNATURE_PATTERN = re.compile(r"(?m)(?:^|(?<=^    ))def \w+\([^:]*:")


class Symbol(NamedTuple):
    module: ModuleType
    name: str


class Reference(NamedTuple):
    node: Any
    target: Symbol | str  # a definition in this package, or the import statement of an external name
    is_eager: bool  # evaluated at definition time, not only at call time


INPUT_ERROR = Symbol(errors, "InputError")


class Fragment:
    """One top-level statement of a module, or the calling code. A class keeps only the given `methods`."""

    def __init__(
        self, module: ModuleType, text: str, statement: Any, methods: set[str], **extra_modules: ModuleType
    ) -> None:
        self.module, self.text, self.statement, self.extra_modules = module, text, statement, extra_modules
        members = statement.body if isinstance(statement, ast.ClassDef) else []
        functions = [member for member in members if isinstance(member, ast.FunctionDef)]
        unused = [node for node in functions if node.name not in methods or _has_relative_import(node)]
        self.dropped = [node for node in unused if "property" not in map(ast.unparse, node.decorator_list)]
        self.nodes: list[Any] = []
        local_names = _get_bound_names(statement) if isinstance(statement, ast.Module) else set()
        self.references = list(self._find_references(statement, local_names, is_eager=True))

    def _find_references(self, node: Any, local_names: set[str], is_eager: bool) -> Iterator[Reference]:
        self.nodes.append(node)
        if target := self._resolve_node(node, local_names):
            yield Reference(node, target, is_eager)
            return
        in_class_body = isinstance(self.statement, ast.ClassDef) and is_eager
        for child in ast.iter_child_nodes(node):
            is_annotation = isinstance(node, ast.arg) or child is getattr(node, "returns", None)
            is_field = in_class_body and child is getattr(node, "target", None)
            if is_annotation or is_field or child in self.dropped:
                continue
            is_body = isinstance(node, ast.FunctionDef) and child in node.body
            is_nested_scope = is_body or isinstance(node, SCOPES)
            child_names = local_names | _get_bound_names(node) if is_nested_scope else local_names
            yield from self._find_references(child, child_names, is_eager and not is_body)

    def _resolve_node(self, node: Any, local_names: set[str]) -> Symbol | str | None:
        match node:
            case ast.Name(id=name) if name not in local_names:
                return _resolve_name(self.module, name)
            case ast.Attribute(value=ast.Name(id=name)) if name not in local_names:
                owner = self.extra_modules.get(name, vars(self.module).get(name))
                if inspect.ismodule(owner) and owner.__name__.startswith(f"{CORE_PACKAGE}."):
                    return _resolve_name(owner, node.attr)
        return None

    def render_source(self, output_names: dict[Symbol, str], language: str) -> str:
        lines = self.text.encode().splitlines(keepends=True)  # the parser counts columns in bytes
        line_offsets, text = [0, 0, *accumulate(map(len, lines))], b"".join(lines)

        def get_start(node: Any) -> int:
            return line_offsets[node.lineno] + node.col_offset

        def get_end(node: Any) -> int:
            return line_offsets[node.end_lineno] + node.end_col_offset

        def get_first_line(node: Any) -> int:
            return min(definition.lineno for definition in [node, *getattr(node, "decorator_list", [])])

        edits = [
            (line_offsets[get_first_line(definition) - 1], line_offsets[1 + (definition.end_lineno or 0)], "")
            for definition in self.dropped
        ]
        edits += [
            (get_start(reference.node), get_end(reference.node), output_names[reference.target])
            for reference in self.references
            if reference.target in output_names
        ]
        error_nodes = [reference.node for reference in self.references if reference.target == INPUT_ERROR]
        for node in self.nodes:
            if isinstance(node, ast.arg) and node.annotation:
                edits.append((get_start(node), get_end(node), node.arg))
            elif isinstance(node, ast.FunctionDef) and node.returns:
                edits.append((text.rindex(b" ->", 0, get_start(node.returns)), get_end(node.returns), ""))
            elif isinstance(node, ast.Call) and node.func in error_nodes:
                namespace, _, key = ast.literal_eval(node.args[0]).partition(".")
                message = load_catalogue(namespace, language)[key]
                if any(keyword.arg == "detail" for keyword in node.keywords):
                    message += " ({detail})"  # as in `InputError.__str__`
                template = json.dumps(message, ensure_ascii=False)
                if node.keywords:
                    prefix = f"ValueError({template}.format("
                    edits.append((get_start(node), get_start(node.keywords[0]), prefix))
                    edits.append((get_end(node), get_end(node), ")"))
                else:
                    edits.append((get_start(node), get_end(node), f"ValueError({template})"))

        if not isinstance(self.statement, ast.Module):
            edits.append((0, line_offsets[get_first_line(self.statement)], ""))
            edits.append((line_offsets[self.statement.end_lineno + 1], len(text), ""))
        for begin, stop, replacement in sorted(edits, reverse=True):
            text = text[:begin] + replacement.encode() + text[stop:]
        result = SIGNATURE_PATTERN.sub(_collapse_signature, text.decode().strip("\n"))
        if name := getattr(self.statement, "name", ""):
            new_name = output_names[Symbol(self.module, name)]
            result = re.sub(rf"^(def|class) {name}\b", rf"\1 {new_name}", result, flags=re.M)
        return result


def bundle_definitions(
    module: ModuleType, call: str, extra_modules: Sequence[ModuleType], language: str
) -> tuple[str, list[str], list[str], str]:
    """Return the imports, `module.TEXTBOOK`, the other definitions in dependency order, and `call`."""
    textbook = [Symbol(import_module(function.__module__), function.__name__) for function in module.TEXTBOOK]
    modules_by_name = {_get_short_name(extra): extra for extra in extra_modules}
    caller = Fragment(module, call, ast.parse(call), set(), **modules_by_name)
    roots = [*textbook, *(reference.target for reference in caller.references)]
    methods, referenced = set[str](), {"__init__", "predict"}
    while referenced != methods:  # a fixed point: a referenced method may reference further methods
        methods = referenced
        fragments = [*_collect_fragments(list(roots), methods), caller]
        nodes = [node for fragment in fragments for node in fragment.nodes]
        referenced = methods | {node.attr for node in nodes if isinstance(node, ast.Attribute)}

    references = [reference for fragment in fragments for reference in fragment.references]
    targets = {reference.target for reference in references}
    symbols = {*textbook, *(target for target in targets if isinstance(target, Symbol))} - {INPUT_ERROR}
    counts = Counter(symbol.name for symbol in symbols)
    resolved = [reference.node for reference in caller.references]
    variables = {node.id for node in caller.nodes if isinstance(node, ast.Name) and node not in resolved}
    conflicting = {target for node, target, _ in references if isinstance(node, ast.Attribute)} - {*textbook}
    conflicting |= {symbol for symbol in symbols if symbol.name in variables}
    conflicting |= {symbol for symbol in symbols if counts[symbol.name] > 1 and symbol.module != module}
    output_names = {
        symbol: f"{_get_short_name(symbol.module)}_" * (symbol in conflicting) + symbol.name
        for symbol in symbols
    }

    *texts, call_source = (fragment.render_source(output_names, language) for fragment in fragments)
    defined_names = [getattr(fragment.statement, "name", "") for fragment in fragments]
    textbook_count = 1 + defined_names.index(textbook[-1].name)
    imports = sorted((target for target in targets if isinstance(target, str)), key=lambda s: (s < "i", s))
    return "\n".join(imports), texts[:textbook_count], texts[textbook_count:], call_source


def _collect_fragments(pending: list[Symbol | str], methods: set[str]) -> list[Fragment]:
    """Return the definitions of `pending` and their dependencies, each after its eager dependencies."""
    fragments: list[Fragment] = []
    seen: set[ast.stmt] = set()

    def add_symbol(name: Symbol | str) -> None:
        if isinstance(name, str) or name == INPUT_ERROR:
            return
        text, statements = _parse_module(name.module)
        if statements[name.name] not in seen:
            seen.add(statements[name.name])
            fragment = Fragment(name.module, text, statements[name.name], methods)
            for reference in fragment.references:
                (add_symbol if reference.is_eager else pending.append)(reference.target)
            fragments.append(fragment)

    for name in pending:  # `add_symbol` extends it
        add_symbol(name)
    return fragments


def _resolve_name(module: ModuleType, name: str) -> Symbol | str | None:
    statement = _parse_module(module)[1].get(name)
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return Symbol(module, name) if statement else None
    [alias] = [alias for alias in statement.names if (alias.asname or alias.name) == name]
    if isinstance(statement, ast.Import):
        return f"import {ast.unparse(alias)}"
    if not statement.level:
        return f"from {statement.module} import {ast.unparse(alias)}"
    source_module = import_module("." * statement.level + (statement.module or ""), module.__package__)
    return _resolve_name(source_module, alias.name)


@cache
def _parse_module(module: ModuleType) -> tuple[str, dict[str, ast.stmt]]:
    """Return the source of `module`, and the top-level statement that binds each of its names."""
    text = inspect.getsource(module).replace("@record_arguments\n", "")  # only notebooks need it
    statements: dict[str, ast.stmt] = {}
    for statement in ast.parse(text).body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            statements |= {alias.asname or alias.name: statement for alias in statement.names}
        else:
            names = [statement.name] if hasattr(statement, "name") else _get_bound_names(statement)
            statements |= dict.fromkeys(names, statement)
    return text, statements


def _has_relative_import(method: ast.FunctionDef) -> bool:
    """Return whether `method` imports from this package, which a standalone script cannot do."""
    return any(isinstance(node, ast.ImportFrom) and node.level for node in ast.walk(method))


def _get_bound_names(node: ast.AST) -> set[str]:
    nodes = list(ast.walk(node))
    names = {child.id for child in nodes if isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store)}
    return names | {child.arg for child in nodes if isinstance(child, ast.arg)}


def _collapse_signature(signature: re.Match[str]) -> str:
    """Join a signature into one line, which it fits without its annotations."""
    return re.sub(r"(?<=\() |,? (?=\))", "", " ".join(signature[0].split())).replace(" = ", "=")


def _get_short_name(module: ModuleType) -> str:
    return module.__name__.rpartition(".")[2]
