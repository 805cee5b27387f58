"""Makes random functions of the grammar that Skiff translates, and rows of awkward values."""

import math
import random
import re
import textwrap
import warnings

SCHEMA = "i long, j int, x double, y double, s string, t string, b boolean"
PARAMETERS = "i, j, x, y, s, t, b"

INTS = [0, 1, -1, 2, 3, -7, 10, 100, 2**31 - 1, -(2**31)]
LONGS = [*INTS, 2**53 + 1, 2**62, 2**63 - 1, -(2**63)]
FLOATS = [
    0.0,
    -0.0,
    1.0,
    0.5,
    -2.5,
    2.675,
    3.0,
    0.1,
    1e18,
    1e308,
    5e-324,
    math.inf,
    -math.inf,
    math.nan,
]
TEXTS = [
    "",
    " ",
    "a",
    "Ab c",
    "a,b,,c",
    " 12 ",
    "-3",
    "1e3",
    "ß",
    "İ",
    "😀a",
    "\x1ca\xa0",
    "\uff5a",
    "1_0",
]

# In each form, N stands for a number, S for a string, B for a condition and V for any value.
PLACEHOLDER = re.compile(r"\b[NSBV]\b")
FORMS = {
    "N": [
        *(f"(N {operator} N)" for operator in ("+", "-", "*", "/", "//", "%")),
        *(
            "(-N)",
            "abs(N)",
            "min(N, N)",
            "max(N, N, N)",
            "len(S)",
            "int(N)",
            "float(N)",
            "round(N)",
        ),
        *("round(N, 2)", "(N ** 2)", "(N ** 0.5)", "(N ** j)", "int(S)", "float(S)", "S.find(S)"),
        *("math.floor(N)", "math.ceil(N)", "math.sqrt(N)", "math.log(N)", "math.exp(N)", "half(N)"),
        *(
            "(N if B else N)",
            "(N or N)",
            "(B + N)",
            "PRICES.get(V, N)",
            "PRICES[S]",
            "S.count('a')",
        ),
    ],
    "S": [
        *(f"S.{name}()" for name in ("upper", "lower", "strip", "rstrip", "title", "capitalize")),
        *(
            "(S + S)",
            "S[1:]",
            "S[:j]",
            "S[-2:3]",
            "S[0]",
            "S[-1]",
            "S.replace(S, S)",
            "S.lstrip(S)",
        ),
        *("S.split(',')[-1]", "S.split()[0]", "S.split(S, 1)[j]", "f'{s}-{i}{b}'", "str(j)"),
        *(
            "(S if B else S)",
            "' '.join(S.split())",
            "S.zfill(4)",
            "S.removeprefix(S)",
            "S.removesuffix(S)",
            "str(i & j | 5)",
            "(S and S)",
            "NAMES.get(N, S)",
            "('x', 'y', 'z')[j]",
            "'-'.join([S, S])",
        ),
    ],
    "B": [
        *(f"(N {operator} N)" for operator in ("<", "<=", ">", ">=", "==", "!=")),
        *("(N < N <= N)", "(S < S)", "(V == V)", "(B and B)", "(B or B)", "(not V)", "(V is None)"),
        *(
            "(V is not None)",
            "(S in S)",
            "(V in (0, 1.5, 'a', None))",
            "(N not in MANY)",
            "(B is True)",
        ),
        *(
            "S.startswith(S)",
            "S.endswith(('a', 'c'))",
            "S.isdigit()",
            "S.isupper()",
            "math.isnan(N)",
        ),
        *("isinstance(V, int)", "bool(V)"),
    ],
}
LEAVES = {
    "N": ["i", "j", "x", "y", "i", "j", "x", "2", "-3", "0.5", "RATE", "n"],
    "S": ["s", "t", "s", "'a'", "', '"],
    "B": ["b", "(j > 1)", "(x < y)"],
}
PRELUDE = """
RATE = 1.25
PRICES = {"a": 1, "": 2.5, "ß": None, 1: 7, 0.5: -0.0, None: 3}
NAMES = {n: f"name {n}" for n in range(-3, 12)}
MANY = set(range(1, 30)) | {0.5, 2**53 + 1}

def half(value, parts=2):
    return None if value is None else value / parts
"""


def expression(draw, kind, depth):
    kind = draw.choice("NSB") if kind == "V" else kind
    if depth == 0 or draw.random() < 0.2:
        return draw.choice(LEAVES[kind])
    form = draw.choice(FORMS[kind])
    return PLACEHOLDER.sub(lambda found: expression(draw, found[0], depth - 1), form)


def function(seed, kind):
    """Returns the source of a function that mostly returns a kind of value, and the function."""
    draw = random.Random(seed)
    statements = [
        "if B:\n    return R",
        "if B:\n    n += N\nelif B:\n    n, x = x, n",
        "if s is None or i is None:\n    return None",
        "if V:\n    s = S\nelse:\n    y = N",
        "n = N",
        "if s and ' ' in s:\n    s, t = s.split()",
    ]
    body = "\n".join(["n = 1", *draw.choices(statements, k=draw.randrange(4)), "return R"])
    body = PLACEHOLDER.sub(
        lambda found: expression(draw, found[0], 2), re.sub(r"\bR\b", kind, body)
    )
    source = f"def f({PARAMETERS}):\n" + textwrap.indent(body, "    ")
    names = {"math": math, "__name__": "__main__"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        exec(PRELUDE + source, names)
    return source, names["f"]


def rows(count):
    draw = random.Random(0)
    columns = [LONGS, INTS, FLOATS, FLOATS, TEXTS, TEXTS, [True, False]]

    def value(values):
        chance = draw.random()
        return None if chance < 0.06 else draw.choice(values[:8] if chance < 0.6 else values)

    return [tuple(map(value, columns)) for _ in range(count)]
