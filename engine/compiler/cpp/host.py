"""Follows C++ host code from `main` to each launch, keeping every value as a term. Nothing is executed.

A loop is read once, so a launch within one is its first; whatever a loop changes is unknown after it.
"""

import re
from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial, reduce

from tree_sitter import Node

from ..constant_arithmetic import Unknown
from ..host.launch import Site
from ..host.terms import UNKNOWN, Term, Values, apply, fixed, literal, within
from . import declarations
from .chunks import Chunk
from .host_memory import Memory, constant
from .host_site import site_of, template_of
from .host_values import Names
from .includes import File
from .syntax import children, declared, expression, field, parameters_of, parse, text

_COUNTING = re.compile(
    r"for\s*\([\w\s:]*?(\w+)\s*=\s*0\s*;\s*\1\s*<[^<=;][^;]*;\s*(\+\+\s*\1|\1\s*\+\+)\s*\)"
)
_LAUNCHES = re.compile("<<<|cudaLaunch")
_CONTAINER = re.compile(r".*vector\s*<(.*)>")
_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_MOST_VISITS = 4
"""Of a long function."""

State = dict[Term, Term]


@dataclass
class _Frame:
    """One call of a function."""

    depth: int
    """How many conditions held when it began."""
    exits: list[tuple[Sequence[Term], Term, State]]


def read_launches(file: File, code: str, kernels: Mapping[str, Chunk]) -> dict[str, list[Site]]:
    """Each kernel's launches, in the order they are reached. `code` is the file without its kernels."""
    host = _Host(kernels)
    if _LAUNCHES.search(code):
        with suppress(Unknown, RecursionError):
            host.read(file, code)
    return host.sites


class _Host:
    def __init__(self, kernels: Mapping[str, Chunk]) -> None:
        self.kernels = kernels
        self.sites: dict[str, list[Site]] = defaultdict(list)
        self.names = Names(self._call, self._assign, self._run)
        self.memory = Memory(self.names)
        self.functions: dict[str, list[Node]] = defaultdict(list)
        self.visits: Counter[Node] = Counter()
        self.files: list[File] = []
        self.file: File | None = None
        self.conditions: list[Term] = []
        self.frames = [_Frame(0, [])]
        self.loops: list[tuple[Term, Term, int]] = []
        """Each with its index and count, if it counts up from 0, and how many conditions hold within."""
        self.lists: dict[str, list[Node]] = {}

    def read(self, file: File, code: str) -> None:
        self._include(file, code)
        start, mentions = dict(self.names.state), Counter(re.findall(r"\w+", file.code))
        settings = Counter(map("".join, re.findall(r"\b(\w+)\s*[-+*/]?=(?!=)|&\s*(\w+)", file.code)))
        # What is mentioned least is called by no other function, so it comes first.
        for name in sorted(self.functions, key=lambda name: (name != "main", mentions[name])):
            for function in list(self.functions[name]):
                if not self.visits[function] and (name == "main" or _LAUNCHES.search(text(function))):
                    self.names.state = dict(start)
                    for variable, cell in self.names.cells.items():
                        if name != "main" and settings[variable] > 1:  # some other function may have set it
                            self.names.store(cell, UNKNOWN)
                    self._enter(function, [])

    def _include(self, file: File, code: str) -> None:
        if file not in self.files:
            self.files.append(file)
            outer, self.file = self.file, file
            for node in parse(code).named_children:
                self._run(node)
            self.file = outer

    def _run_all(self, nodes: Sequence[Node]) -> str:
        return next(filter(None, map(self._run, nodes)), "")

    def _run(self, node: Node | None) -> str:
        """Says how the statement is left, if not at its end: by `return` or `break`."""
        self.names.step()
        if node is None:
            return ""
        names, name = self.names, text(field(node, "name"))
        match node.type:
            case "compound_statement":
                with self._scope(names.cells):
                    return self._run_all(node.named_children)
            case "function_definition":
                if (
                    not re.search(r"__global__", text(node).partition("{")[0])
                    and declared(node)[0].isidentifier()
                ):
                    self.functions[declared(node)[0]].append(node)
            case "declaration":
                for declarator in node.children_by_field_name("declarator"):
                    self._declare(text(field(node, "type")), declarator)
            case "type_definition" | "alias_declaration":
                names.types[name or text(field(node, "declarator"))] = text(field(node, "type"))
            case "enumerator" if field(node, "value"):
                names.declare(name, "int", names.value(field(node, "value")))
            case "preproc_def" | "preproc_function_def":
                listed = field(node, "parameters")
                names.define(
                    name, listed and [*map(text, children(listed))], text(field(node, "value")).strip()
                )
            case "preproc_include" if self.file and (
                header := self.file.included.get(node.start_point.row + 1)
            ):
                self._include(header, header.code)
            case "preproc_if" | "preproc_elif" | "preproc_ifdef":
                test, other = field(node, "condition", "name"), field(node, "alternative")
                defined = (name in names.types) != ("ifndef" in text(node.children[0]))
                holds = literal(defined) if name else names.value(test)
                if Values(dict.fromkeys(names.undeclared.keys() - names.cells.keys(), 0))(holds):
                    return self._run_all([each for each in node.named_children if each not in (test, other)])
                return self._run(other)
            case "if_statement":
                holds = names.value(field(node, "condition"))
                yes, no = field(node, "consequence"), field(node, "alternative")
                return self._choose([(holds, [yes]), (apply("!", holds), [no])])
            case "switch_statement":
                self._switch(node)
            case "return_statement":
                self._leave(names.value(next(iter(node.named_children), None)))
                return "return"
            case "break_statement":
                return "break"
            case kind if kind in _LOOPS:
                self._loop(node)
            case kind if kind.endswith("_expression") and kind != "parameter_pack_expansion":
                names.value(node)
            case kind if kind not in ("struct_specifier", "class_specifier", "template_parameter_list"):
                return self._run_all(node.named_children)
        return ""

    @contextmanager
    def _scope(self, outer: ChainMap[str, Term]) -> Iterator[None]:
        before, self.names.cells = self.names.cells, outer.new_child()
        yield
        for cell in self.names.cells.maps[0].values():
            self.names.state.pop(cell, None)
        self.names.cells = before

    def _declare(self, kind: str, declarator: Node) -> None:
        names, memory = self.names, self.memory
        name, forms = declared(declarator)
        given = field(declarator, "value", "parameters")
        value, items = names.value(given), children(given)
        if "array_declarator" in forms:
            self.lists[name] = items
            size = apply("*", names.value(field(forms["array_declarator"], "size")), names.size_of(kind))
            zeroed = given and all(Values()(part) == 0 for part in value.parts)
            value = memory.allocate(size, constant(literal(0)) if zeroed else UNKNOWN)
        elif element := _CONTAINER.fullmatch(kind):
            kind, sized = element[1].strip(), given and given.type in ("argument_list", "parameter_list")
            count, first = [*value.parts, literal(0), literal(0)][:2] if sized else (UNKNOWN, UNKNOWN)
            value = memory.allocate(apply("*", count, names.size_of(kind)), constant(first))
        elif "reference_declarator" in forms or (forms and value.root not in memory.bytes):
            memory.forget(given)  # through this name, the array could change unseen
        elif kind == "dim3" and not given:
            value = literal(1)
        names.declare(name, kind + "*" * (value.op == "array" or "pointer_declarator" in forms), value)

    def _assign(self, node: Node) -> Term:
        names, target = self.names, field(node, "left", "argument")
        sign, right = text(field(node, "operator")), field(node, "right")
        before, value = names.value(target), names.value(right) if right else literal(1)
        if sign != "=":
            value = apply({"/=": "c/"}.get(sign, sign[:-1]), before, value)
        owner, last = field(target, "argument"), text(target)[-2:]
        if text(target).isidentifier():
            names.store(names.cell(text(target), "auto"), value)
        elif text(owner) in names.cells and last in (".x", ".y", ".z"):
            old = names.value(owner)
            axes = (value if last[1] == a else apply("axis", old, fixed(i)) for i, a in enumerate("xyz"))
            names.store(names.cells[text(owner)], apply("tuple", *axes))
        else:
            index = names.value(next(iter(children(field(target, "indices"))), None))
            counter, count, depth = self.loops[-1] if self.loops else (None, UNKNOWN, 0)
            if index is counter and depth == len(self.conditions):
                self.memory.fill_cells(owner, index, value, count)
            elif text(target) in (f"*{text(owner)}", f"{text(owner)}[0]"):
                self.memory.fill(owner, constant(value), self.memory.itemsize(owner))
            else:
                self.memory.forget(target)
        return before if text(node).endswith(("++", "--")) else value

    def _choose(self, arms: Sequence[tuple[Term, Sequence[Node | None]]]) -> str:
        """Runs each arm from the same state, and joins the states of those that do not return."""
        before, depth, ends = self.names.state, len(self.conditions), []
        for test, statements in arms:
            self.names.state = dict(before)
            self.conditions.append(test)
            if (left := self._run_all([each for each in statements if each])) != "return":
                ends.append((test, self.names.state, left))
            del self.conditions[depth:]
        self.names.state = _joined([end[:2] for end in ends]) if ends else before
        self.conditions += [test for test, _, _ in ends if len(ends) == 1]
        return "return" if not ends else "break" * all(left for _, _, left in ends)

    def _switch(self, node: Node) -> None:
        value = self.names.value(field(node, "condition"))
        cases = [(field(case, "value"), case) for case in children(field(node, "body"))]
        bodies = [[each for each in case.named_children if each != label] for label, case in cases]
        tests = [apply("==", value, self.names.value(label)) for label, _ in cases]
        arms = [(test, [each for body in bodies[at:] for each in body]) for at, test in enumerate(tests)]
        self._choose([*arms, (UNKNOWN, [])])

    def _loop(self, node: Node) -> None:
        names, depth, body = self.names, len(self.conditions), field(node, "body")
        with self._scope(names.cells):
            self._run(field(node, "initializer"))
            self.memory.forget(field(node, "right") if "&" in text(field(node, "declarator")) else None)
            counting = _COUNTING.match(text(node))
            plain = counting and counting[1] in names.cells and not re.search("break|continue", text(body))
            index = names.state[names.cells[counting[1]]] if counting and plain else Term("unknown")
            count = names.value(field(field(node, "condition"), "right"))
            before = dict(names.state)
            self.loops.append((index, count, depth + 1))
            self.conditions.append(UNKNOWN)
            self._run(body)
            self._run(field(node, "update"))
            self.loops.pop()
            del self.conditions[depth:]
            changed = {key: new for key, new in names.state.items() if before.get(key) is not new}
            moving = {before[key] for key in changed if key.op == "cell" and key in before} - {index}
            for key, new in changed.items():
                if key.op == "cell":
                    names.store(key, UNKNOWN)
                elif index not in (parts := within(new)) or parts & moving:
                    names.state[key] = UNKNOWN

    def _call(self, node: Node) -> Term:
        function, arguments = field(node, "function"), children(field(node, "arguments"))
        name = text(function).partition("<")[0].split("::")[-1].strip()
        shape = next((child for child in node.children if child.type == "kernel_call_syntax"), None)
        if shape:
            self._launch(node, text(function), shape.named_children, arguments)
        elif re.fullmatch("cudaLaunch(Cooperative)?Kernel", name) and len(arguments) > 3:
            passed = [re.sub(r"^(\(.*?\))?\s*&", "", text(a)) for a in self.lists.get(text(arguments[3]), [])]
            kernel = re.sub(r"^(\(.*?\))?\s*&?", "", text(arguments[0]))
            self._launch(node, kernel, [*arguments[1:3], *arguments[4:5]], [*map(expression, passed)])
        else:
            found = [
                each for each in self.functions.get(name, ()) if len(parameters_of(each)) >= len(arguments)
            ]
            if len(found) == 1 and (self.visits[found[0]] < _MOST_VISITS or len(text(found[0])) < 300):
                return self._enter(found[0], arguments) if len(self.frames) < 8 else UNKNOWN
            return self.memory.call(node)
        return UNKNOWN

    def _enter(self, function: Node, arguments: Sequence[Node]) -> Term:
        names, parameters = self.names, parameters_of(function)
        self.visits[function] += 1
        passed = dict(zip(parameters, arguments, strict=False))
        values = {parameter: names.value(argument) for parameter, argument in passed.items()}
        cells = {parameter: names.cells.get(text(argument)) for parameter, argument in passed.items()}
        for argument in (each for each in arguments if "&" in text(each)):
            self.memory.forget(argument)
        types, aliases = dict(names.types), []
        with self._scope(ChainMap(names.cells.maps[-1])):
            for at, each in enumerate(children(field(function.parent, "parameters"))):
                if "type_parameter" in each.type and each.named_children:
                    names.types[text(each.named_children[0])] = "" if at else "typename"
                else:
                    names.declare(declared(each)[0], "int")
            for parameter in parameters:
                name, forms = declared(parameter)
                kind = text(field(parameter, "type")) + "*" * bool(forms.keys() - {"reference_declarator"})
                value = values.get(parameter) or names.value(
                    field(parameter, "default_value") if passed else None
                )
                cell = names.declare(name, kind, value)
                if "reference_declarator" in forms and (outer := cells.get(parameter)):
                    aliases.append((outer, cell))
            self.frames.append(frame := _Frame(len(self.conditions), []))
            if self._run(field(function, "body")) != "return":
                self._leave(UNKNOWN)
            self.frames.pop()
            del self.conditions[frame.depth :]
            result = Term("cell")
            names.state = _joined([(_all(tests), state | {result: v}) for tests, v, state in frame.exits])
            names.state |= {outer: names.state[cell] for outer, cell in aliases}
        names.types = types
        return names.cast(text(field(function, "type")), names.state.pop(result))

    def _leave(self, value: Term) -> None:
        frame = self.frames[-1]
        frame.exits.append((self.conditions[frame.depth :], value, dict(self.names.state)))

    def _launch(
        self, call: Node, kernel: str, shape: Sequence[Node], arguments: Sequence[Node | None]
    ) -> None:
        name, _, listed = (part.strip() for part in kernel.partition("<"))
        name, changed = name.split("::")[-1], set(arguments)
        if name in self.kernels:
            passed = list(zip(declarations.parameters(self.kernels[name]), arguments, strict=False))
            site = site_of(self.memory, call.start_point.row + 1, shape, passed)
            template = template_of(self.memory, self.kernels[name], listed[:-1], passed)
            self.sites[name].append(replace(site, template=template, conditions=tuple(self.conditions)))
            changed -= {node for parameter, node in passed if "const" in parameter.words[:2]}
        for node in changed:
            self.memory.forget(node)


def _all(tests: Sequence[Term]) -> Term:
    return reduce(partial(apply, "&&"), tests, literal(1))


def _joined(ends: Sequence[tuple[Term, State]]) -> State:
    """The state of the first end whose test holds, or else of the last."""
    joined = dict(ends[-1][1])
    for test, state in reversed(ends[:-1]):
        for key in state.keys() | joined.keys():
            one, other = state.get(key, UNKNOWN), joined.get(key, UNKNOWN)
            joined[key] = one if one is other else apply("if", test, one, other)
    return joined
