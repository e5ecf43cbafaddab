"""Settings that cannot work with this kernel."""

from ...core.data.arrays import held_as
from ...core.data.patterns import NEGATIVE, Pattern
from ...core.errors import InputError
from ...core.number_types import number_type
from ...core.problems import problems
from ...core.text import counted
from ...core.wording import Advice, Message, Option, give
from ..call.call import Call
from ..options import Options


def require_data(call: Call, options: Options) -> None:
    first, declared, data = call.arrays[call.data_name], number_type(call.dtype), options.data
    wanted = number_type(options.dtype or declared.name)
    if first.role != "input":
        return
    if declared.kind == "bool":
        raise InputError(f"{first.name} holds bools; a check makes inputs of whole numbers or floats.")
    if wanted != declared and (declared.kind, declared.size, wanted.kind) != (
        "unsigned",
        wanted.size,
        "signed",
    ):
        raise InputError(
            Message(
                f"The kernel declares {first.name} as {declared.name}, but the type is set to {wanted.name}. "
                "It would read those bytes as other numbers.",
                Advice(" Make the two agree, or leave the type out."),
            )
        )
    if declared.kind == "unsigned" and (
        data.name in NEGATIVE if isinstance(data, Pattern) else data.min() < 0
    ):
        raise InputError(f"{first.name} is unsigned, and cannot hold negative data. Choose other data.")
    if isinstance(data, Pattern):
        data.require_fit(declared.name)
    else:
        held_as(data, declared.name, f"That is the type of {first.name}.")


def require_problem(call: Call, options: Options) -> None:
    problem, count = problems().get(options.op or ""), len(call.inputs)
    if options.per and len(call.shape) < 2:
        raise InputError(
            Message(
                f"One answer per {options.per} needs a 2-D input: ", give, Option("n", "ROWSxCOLUMNS"), "."
            )
        )
    if problem and options.per and problem.answer == "bins":
        raise InputError(Message(f"A {problem.title} is of all the values. Leave ", Option("per"), " out."))
    if problem and (count < problem.inputs or 1 < problem.inputs < count):
        needs = (
            f"A {problem.title} needs {counted(problem.inputs, 'input')}, and {call.kernel.name} has {count}."
        )
        advice = Advice(
            " Correct its parameters with ",
            Option("arg", "ROLE", "NAME"),
            ", or choose another ",
            Option("op"),
            ".",
        )
        raise InputError(Message(needs, advice))
    if problem and problem.answer == "bins":
        data = call.data.values(call.n, call.dtype) if isinstance(call.data, Pattern) else call.data
        if refusal := problem.refusal(data):
            raise InputError(f"{refusal} Choose other data.")


def require_whole_vectors(call: Call) -> None:
    data = call.arrays[call.data_name]
    if data.source == "given" and call.n % (width := data.parameter.width):
        raise InputError(f"{data.name} holds vectors of {width}, so n must be a multiple of {width}.")
