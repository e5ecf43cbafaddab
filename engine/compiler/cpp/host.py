"""Follows C++ host code from `main` to each launch, keeping every value as a term. Nothing is executed.

A loop is read once, so a launch within one is its first; whatever a loop changes is unknown after it.
"""

import re
from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain, repeat

from tree_sitter import Node

from ..constant_arithmetic import Unknown
from ..host.site import Site
from ..host.terms import UNKNOWN, Term, Values, apply, literal, within
from .host_assignments import Loop, assign
from .host_declarations import declare, define_struct, type_of
from .host_memory import ARGC, Memory, vector_element
from .host_objects import Lambda, lambda_in, place_in, pointer_in
from .host_site import Argument, site_of
from .host_values import Expressions
from .includes import File
from .kernel_head import KernelHead
from .syntax import children, declared, expression, field, parameters_of, parse, text

_COUNTING = re.compile(
    r"for\s*\([\w\s:]*?(\w+)\s*=\s*0\s*;\s*\1\s*<[^<=;][^;]*;\s*(\+\+\s*\1|\1\s*\+\+)\s*\)"
)
_LAUNCHES = re.compile("<<<|cudaLaunch")
_ENDS_PROGRAM = re.compile(r"(std::)?(exit|abort)\s*\(|throw\b")
_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_DEEPEST = 8
_MOST_VISITS = 4
"""Of a long function."""

State = dict[Term, Term]


@dataclass
class _Frame:
    """One call of a function."""

    depth: int
    """How many conditions held when it began."""
    exits: list[tuple[Sequence[Term], Term, State]]


def read_launches(file: File, code: str, kernels: Mapping[str, KernelHead]) -> dict[str, list[Site]]:
    """Each kernel's launches, in the order they are reached. `code` is the file without its kernels."""
    host = _Host(kernels)
    if _LAUNCHES.search(code):
        with suppress(Unknown, RecursionError):
            host.read(file, code)
    return host.sites


class _Host:
    def __init__(self, kernels: Mapping[str, KernelHead]) -> None:
        self.kernels = kernels
        self.sites: dict[str, list[Site]] = defaultdict(list)
        self.names = Expressions(self._call, self._assign, self._run)
        self.memory = Memory(self.names, self._hand_over_lambda)
        self.functions: dict[str, list[Node]] = defaultdict(list)
        self.by_reference: dict[str, set[int]] = defaultdict(set)
        """The positions of the parameters through which a function could change a variable."""
        self.visits: Counter[Node] = Counter()
        self.files: list[File] = []
        self.file: File | None = None
        self.conditions: list[Term] = []
        self.frames = [_Frame(0, [])]
        self.loops: list[Loop] = []
        self.lists: dict[str, list[Node]] = {}
        """The items of each array's initialiser, for the arguments of `cudaLaunchKernel`."""

    def read(self, file: File, code: str) -> None:
        self._include(file, code)
        # A launch outside any function is a fragment from a post. A whole program tells more.
        fragments = {
            name: self.sites.pop(name) for name in list(self.sites) if not _is_told(self.sites[name][0])
        }
        try:
            self._read_functions(file)
        finally:
            for name, sites in fragments.items():
                self.sites[name] += sites

    def _read_functions(self, file: File) -> None:
        start, mentions = dict(self.names.state), Counter(re.findall(r"\w+", file.code))
        settings = Counter(map("".join, re.findall(r"\b(\w+)\s*[-+*/]?=(?!=)|&\s*(\w+)", file.code)))
        # What is mentioned least is called by no other function, so it comes first.
        for name in sorted(self.functions, key=lambda name: (name != "main", mentions[name])):
            for function in list(self.functions[name]):
                if not self.visits[function] and (name == "main" or self._launches(function, set())):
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
        if node.has_error and node.type in ("expression_statement", "ERROR") and "<<<" not in text(node):
            names.forget(node)
        match node.type:
            case "compound_statement":
                with self._scope(names.cells):
                    return self._run_all(node.named_children)
            case "function_definition":
                own = declared(node)[0].split("::")[-1]
                if "__global__" not in text(node).partition("{")[0]:
                    self.functions[own].append(node)
                self._note_references(node)
            case "declaration":
                self._run(field(node, "type"))
                self._note_references(node)
                for each in node.children_by_field_name("declarator"):
                    self.lists[declared(each)[0]] = children(field(each, "value"))
                    declare(self.memory, node, each)
            case "type_definition" | "alias_declaration":
                kind, declarator = field(node, "type"), field(node, "declarator")
                alias = declared(declarator)[0] if declarator else name
                self._run(kind)
                if not (kind and define_struct(names, alias, kind)):
                    names.types[alias] = type_of(node, declarator)
            case "struct_specifier" | "class_specifier":
                define_struct(names, name, node)
                self._run_all([each for each in children(field(node, "body")) if "<<<" in text(each)])
            case "expression_statement" | "throw_statement" if _ENDS_PROGRAM.match(text(node)):
                return "return"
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
            case "try_statement":
                return self._run(field(node, "body"))
            case "switch_statement":
                self._switch(node)
            case "return_statement":
                self._leave(names.value(next(iter(node.named_children), None)))
                return "return"
            case "break_statement":
                return "break"
            case "do_statement" if text(field(node, "condition")).strip("( )") in ("0", "false"):
                return self._run(field(node, "body")).removeprefix("break")
            case kind if kind in _LOOPS:
                self._loop(node)
            case kind if kind.endswith("_expression") and kind != "parameter_pack_expansion":
                names.value(node)
            case kind if kind != "template_parameter_list":
                return self._run_all(node.named_children)
        return ""

    def _note_references(self, function: Node) -> None:
        for position, parameter in enumerate(parameters_of(function)):
            if "&" in text(parameter) and not text(parameter).startswith("const"):
                self.by_reference[declared(function)[0].split("::")[-1]].add(position)

    @contextmanager
    def _scope(self, outer: ChainMap[str, Term]) -> Iterator[None]:
        before, self.names.cells = self.names.cells, outer.new_child()
        yield
        for cell in set(self.names.cells.maps[0].values()) - self.names.references:
            self.names.state.pop(cell, None)
        self.names.cells = before

    def _assign(self, node: Node) -> Term:
        return assign(self.memory, node, self.loops, len(self.conditions))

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
        if not ends:
            return "return"
        return "break" if all(left for _, _, left in ends) else ""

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
            test = names.value(field(node, "condition")) if node.type != "do_statement" else UNKNOWN
            if ARGC in within(test) and Values()(test) == 0:  # a loop over the program's arguments
                return
            if variable := field(node, "declarator"):
                self._start_range_loop(node, variable)
            counting = _COUNTING.match(text(node))
            plain = counting and counting[1] in names.cells and not _changes_course(counting[1], text(body))
            index = names.state[names.cells[counting[1]]] if counting and plain else Term("unknown")
            count = names.value(field(field(node, "condition"), "right"))
            before = dict(names.state)
            self.loops.append(Loop(index, count, depth + 1))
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

    def _start_range_loop(self, loop: Node, variable: Node) -> None:
        """Its variable gets the first item."""
        names, items = self.names, self.names.value(field(loop, "right"))
        first = items.parts[0] if items.label == "braces" and items.parts else UNKNOWN
        if pointer := pointer_in(items):
            first = apply("cell at", names.contents(pointer), literal(0))
        names.declare(declared(variable)[0], text(field(loop, "type")), first)
        if "&" in text(variable) and not re.match(r"for\s*\(\s*const\b", text(loop)):
            names.forget_arrays(items)

    def _run_lambda(self, function: Lambda, arguments: Sequence[Term]) -> Term:
        names = self.names
        with self._scope(function.cells):
            parameters = children(field(field(function.node, "declarator"), "parameters"))
            for parameter, value in zip(parameters, chain(arguments, repeat(UNKNOWN)), strict=False):
                names.declare(
                    declared(parameter)[0], type_of(parameter, field(parameter, "declarator")), value
                )
            return self._run_body(field(function.node, "body"))

    def _hand_over_lambda(self, function: Lambda) -> None:
        """Code that is not read, such as a timer, may call it any number of times."""
        before = self.names.state
        self.names.state = dict(before)
        self._run_lambda(function, [])
        after, self.names.state = self.names.state, before
        before |= {key: UNKNOWN for key in before if after.get(key) is not before[key]}

    def _run_body(self, body: Node | None) -> Term:
        """Of a function, to its result."""
        self.frames.append(frame := _Frame(len(self.conditions), []))
        if self._run(body) != "return":
            self._leave(UNKNOWN)
        self.frames.pop()
        del self.conditions[frame.depth :]
        result, exits = Term("cell"), frame.exits or [([], UNKNOWN, self.names.state)]
        self.names.state = _joined([(_all(tests), state | {result: value}) for tests, value, state in exits])
        return self.names.state.pop(result)

    def _launches(self, node: Node, seen: set[str]) -> bool:
        """Whether it, or a function that it mentions, holds a launch."""
        called = set(re.findall(r"\w+", text(node))) & self.functions.keys() - seen
        seen |= called
        inner = (function for name in called for function in self.functions[name])
        return bool(_LAUNCHES.search(text(node))) or any(self._launches(each, seen) for each in inner)

    def _call(self, node: Node) -> Term:
        function, arguments = field(node, "function"), children(field(node, "arguments"))
        name = text(function).partition("<")[0].split("::")[-1].strip()
        shape = next((child for child in node.children if child.type == "kernel_call_syntax"), None)
        if shape:
            self._launch(node, text(function), children(shape), arguments)
        elif name in self.names.cells and (called := lambda_in(self.names.value(function))):
            values = [self.names.value(argument) for argument in arguments]
            return self._run_lambda(called, values) if len(self.frames) < _DEEPEST else UNKNOWN
        elif re.fullmatch("cudaLaunch(Cooperative)?Kernel", name) and len(arguments) > 3:
            passed = [re.sub(r"^(\(.*?\))?\s*&", "", text(a)) for a in self.lists.get(text(arguments[3]), [])]
            kernel = re.sub(r"^(\(.*?\))?\s*&?", "", text(arguments[0]))
            self._launch(node, kernel, [*arguments[1:3], *arguments[4:5]], [*map(expression, passed)])
        else:
            found = [
                each for each in self.functions.get(name, ()) if len(parameters_of(each)) >= len(arguments)
            ]
            if len(found) == 1 and (self.visits[found[0]] < _MOST_VISITS or len(text(found[0])) < 600):
                template = children(field(function, "arguments"))
                return self._enter(found[0], arguments, template) if len(self.frames) < _DEEPEST else UNKNOWN
            result = self.memory.call(node)
            for position in self.by_reference.get(name, ()):
                if position < len(arguments) and (place := self.names.place(arguments[position])):
                    self.names.put(place, UNKNOWN)
            return result
        return UNKNOWN

    def _enter(self, function: Node, arguments: Sequence[Node], template: Sequence[Node] = ()) -> Term:
        names, parameters = self.names, parameters_of(function)
        self.visits[function] += 1
        listed = [(names.plain(text(each)), names.value(expression(text(each)))) for each in template]
        passed = dict(zip(parameters, arguments, strict=False))
        values = {parameter: names.value(argument) for parameter, argument in passed.items()}
        places = {parameter: names.place(argument) for parameter, argument in passed.items()}
        if declared(function)[0] == "main" and parameters:
            values[parameters[0]] = ARGC
        types, data_type, references = dict(names.types), names.data_type, []
        with self._scope(ChainMap(names.cells.maps[-1])):
            for at, each in enumerate(children(field(function.parent, "parameters"))):
                self._template_parameter(each, at, listed[at] if at < len(listed) else None)
            for parameter in parameters:
                name, forms = declared(parameter)
                default = field(parameter, "default_value") if passed else None
                kind = type_of(parameter, field(parameter, "declarator")).replace("[]", "*")
                value = values.get(parameter) or names.value(default)
                if (element := vector_element(names.plain(kind))) and not forms and pointer_in(value):
                    value = self.memory.container(element, value)
                cell = names.declare(name, kind, value)
                if "reference_declarator" in forms and (outer := places.get(parameter)):
                    references.append((outer, cell, names.state[cell]))
            result = self._run_body(field(function, "body"))
            for outer, cell, before in references:
                if names.state.get(cell, before) is not before:
                    names.put(outer, names.state[cell])
        value = names.cast(type_of(function, field(function, "declarator")), result)
        names.types, names.data_type = types, data_type
        return value

    def _template_parameter(self, parameter: Node, position: int, given: tuple[str, Term] | None) -> None:
        """A first type that the call leaves open stands for the input's."""
        if "type_parameter" not in parameter.type:
            default = self.names.value(field(parameter, "default_value"))
            self.names.declare(declared(parameter)[0], "auto", given[1] if given else default)
        elif parameter.named_children:
            kind = given[0] if given else "" if position else "typename"
            self.names.types[text(parameter.named_children[0])] = kind
            if not position:
                self.names.data_type = text(parameter.named_children[0])

    def _leave(self, value: Term) -> None:
        frame = self.frames[-1]
        frame.exits.append((self.conditions[frame.depth :], value, dict(self.names.state)))

    def _launch(
        self, call: Node, kernel: str, shape: Sequence[Node], arguments: Sequence[Node | None]
    ) -> None:
        names = self.names
        name, _, listed = (part.strip() for part in kernel.partition("<"))
        name = name.split("::")[-1]
        if name not in self.kernels and name in names.cells:  # a pointer to the kernel, or a macro for it
            value = names.state.get(names.cells[name], UNKNOWN)
            name = (place.cell if (place := place_in(value)) else value.root).label
        values = changed = [names.value(node) for node in arguments]
        if head := self.kernels.get(name):
            passed = [Argument(*each) for each in zip(head.parameters, arguments, values, strict=False)]
            line = names.macro_line or call.start_point.row + 1
            site = site_of(self.memory, head, line, shape, passed, listed[:-1], self.conditions)
            self.sites[name].append(site)
            changed = [each.value for each in passed if "const" not in each.parameter.words[:2]]
        for value in changed:
            names.forget_arrays(value)
        for variable in self.memory.device_variables.keys() & names.cells.keys():
            if not self.memory.device_variables[variable] and (not head or variable in head.words):
                self.memory.hand_over(names.value(expression(f"&{variable}")))


def _changes_course(counter: str, body: str) -> bool:
    return bool(
        re.search(rf"break|continue|\b{counter}\s*(\+\+|--|[-+*/]?=(?!=))|(\+\+|--)\s*{counter}\b", body)
    )


def _is_told(site: Site) -> bool:
    return all(Values()(term) is not None for term in (site.grid, site.block, site.shared_bytes))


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
