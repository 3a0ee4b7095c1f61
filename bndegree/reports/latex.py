"""Conversion of text with Unicode mathematics to LaTeX, and tables that fit the line width."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

_GREEK_LETTERS = {
    letter: "\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδζηθικλμνξπρστχψω"
} | {"ε": r"\varepsilon", "φ": r"\varphi", "Δ": r"\Delta", "Θ": r"\Theta", "Ω": r"\Omega"}
_OPERATORS = {
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "≈": r"\approx",
    "≲": r"\lesssim",
    "⊆": r"\subseteq",
    "∈": r"\in",
    "∝": r"\propto",
    "~": r"\sim",
    "→": r"\to",
    "←": r"\leftarrow",
    "×": r"\times",
    "·": r"\cdot",
    "−": "-",
    "‖": r"\,\|\,",
    "Σ": r"\sum",
    "Π": r"\Pi",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "∞": r"\infty",
    "′": "'",
    "Õ": r"\tilde O",
    "√": r"\surd",
}
_SYMBOLS = _GREEK_LETTERS | _OPERATORS
_ACCENTS = {"\u0303": "tilde", "\u0302": "hat", "\u0304": "bar"}
_SUPERSCRIPTS, _SUBSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹ⁿᵗ", "₀₁₂₃₄₅₆₇₈₉"
_FUNCTIONS = ("ln", "log", "exp", "cos", "arccos", "max", "min", "Pr")
_UPRIGHT_NAMES = ("KL", "TV", "BIC", "Dim", "Poisson")
_TEXT_ESCAPES = (
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"–": "--", "“": "``", "”": "''", "…": r"\ldots{}", "ó": r"\'o", "é": r"\'e", "`": "'"}
)

_MATH_CHARACTER = re.compile(f"[{''.join((*_SYMBOLS, *_ACCENTS))}{_SUPERSCRIPTS}{_SUBSCRIPTS}]")
_ASCII_MATH = re.compile(
    r"[=<>+|^]|(?<![A-Za-z])[A-Za-z]_[\w(]|[\w)]/[\w(]|[A-Za-z][(\[]"
    rf"|^\W*([B-HJ-Zb-z]\d?|\d+[A-Za-z]{{1,2}}|{'|'.join(_FUNCTIONS + _UPRIGHT_NAMES[:2])})\W*$"
)
_NUMBER = re.compile(r"[(\[]*-?[\d.]*\d[)\]]*[.,;:]?")
_SCIENTIFIC_NUMBER = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)e([-+]?\d+)")
_GROUP = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_MATH_TOKEN = re.compile(
    rf"(?P<command>[√^_])(?P<argument>{_GROUP}|max|[A-Z]\([A-Za-z]\)|\d+|\w[{''.join(_ACCENTS)}]?)"
    rf"|(?P<base>\w)(?P<accent>[{''.join(_ACCENTS)}])"
    rf"|(?P<script>[{_SUPERSCRIPTS}]+|[{_SUBSCRIPTS}]+)"
    rf"|(?P<word>{'|'.join(_FUNCTIONS + _UPRIGHT_NAMES)}|[A-Z]?[a-z]{{3,}})(?![a-z])"
    r"|(?P<variable>X\d)|.",
    re.DOTALL,
)


def _escape_text(text: str) -> str:
    return "".join(_TEXT_ESCAPES.get(character, character) for character in text)


def _convert_token(match: re.Match[str]) -> str:
    if command := match["command"]:
        argument = match["argument"]
        inner = _convert_formula(argument[1:-1] if argument[0] == "(" else argument)
        return rf"\sqrt{{{inner}}}" if command == "√" else f"{command}{{{inner}}}"
    if match["accent"]:
        return rf"\{_ACCENTS[match['accent']]}{{{_convert_formula(match['base'])}}}"
    if script := match["script"]:
        command = "^" if script[0] in _SUPERSCRIPTS else "_"
        return f"{command}{{{unicodedata.normalize('NFKC', script)}}}"
    if word := match["word"]:
        return rf"\{word} " if word in _FUNCTIONS else rf"\operatorname{{{word}}}"
    if variable := match["variable"]:
        return f"X_{variable[1]}"
    if (character := match[0]) in _SYMBOLS:
        symbol = _SYMBOLS[character]
        return f"{symbol} " if symbol[-1].isalpha() else symbol
    if character == ",":
        return r",\allowbreak "
    return rf"\text{{{_escape_text(character)}}}" if character in "^_…–“”" else character


def _convert_formula(formula: str) -> str:
    return _MATH_TOKEN.sub(_convert_token, formula)


def _classify_words(words: Sequence[str], detect_ascii_math: bool) -> list[bool]:
    """Return which of `words` belong to a formula."""
    is_math = [
        not set(word) & set("\\#$%&{}`")
        and bool(_MATH_CHARACTER.search(word) or (detect_ascii_math and _ASCII_MATH.search(word)))
        for word in words
    ]
    operators = {*"=<>+|", *_OPERATORS} - set("ΣΠ∞Õ")
    for index, word in enumerate(words):
        neighbors = words[max(index - 1, 0) : index + 2]
        is_operand = _NUMBER.fullmatch(word) or re.fullmatch(r"[(]*[A-Za-z][).,;:]*", word)
        is_interval_end = re.fullmatch(r"[(\[]\d+,|\d+\][.,;]?", word)
        # "A" is the article only at the start of a sentence.
        is_set_name = re.fullmatch(r"A\W*", word) and index and words[index - 1][-1] not in ".:"
        is_math[index] |= bool(is_operand and operators.intersection(neighbors))
        is_math[index] |= detect_ascii_math and bool(is_interval_end or is_set_name)
    return is_math


def convert_to_latex(text: str, detect_ascii_math: bool = True) -> str:
    """Convert `text` to LaTeX, with each run of mathematical words as one inline formula.

    With `detect_ascii_math` false, a word is mathematical only if it holds a non-ASCII symbol, so
    that arbitrary text such as ``a_b`` is preserved.
    """
    if number := re.fullmatch(r"-?[\d./]+(e[-+]?\d+)?|\[[-+\d.e]+, [-+\d.e]+\]", text):
        scientific = _SCIENTIFIC_NUMBER.sub(
            lambda match: rf"{match[1]}\times10^{{{int(match[2])}}}", number[0]
        )
        return f"${scientific.replace('/', r'/\allowbreak ').replace(',', r',\allowbreak')}$"
    words, pieces = text.split(), []
    flagged_words = zip(_classify_words(words, detect_ascii_math), words, strict=True)
    for is_math, group in groupby(flagged_words, key=lambda pair: pair[0]):
        run = " ".join(word for _, word in group)
        if not is_math:
            pieces.append(re.sub(r"'([\w.-]+)'", r"\\texttt{\1}", _escape_text(run)))
            continue
        # Sentence punctuation ends a formula.
        for formula, suffix in re.findall(r"(.+?)(-[a-z]{2,}\W*?(?: |$)|[.;:]\)?(?: |$)|,?$)", run):
            pieces.append(f"${_convert_formula(formula).strip()}${_escape_text(suffix.strip())}")
    return " ".join(pieces)


def render_table(widths: Mapping[str, float], rows: Iterable[Sequence[str]]) -> str:
    """Render a longtable from LaTeX cells. `widths` maps each heading to a relative width."""
    total = sum(widths.values())
    columns = "".join(
        rf">{{\raggedright\arraybackslash}}p{{\dimexpr{int(1000 * width / total) / 1000}"
        r"\linewidth-2\tabcolsep\relax}"
        for width in widths.values()
    )
    lines = [
        r"% \usepackage{amsmath,amssymb,array,longtable}",
        r"{\footnotesize\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.2}",
        rf"\begin{{longtable}}{{{columns}}}",
        r"\hline",
        " & ".join(map(convert_to_latex, widths)) + r" \\",
        r"\hline\endhead",
        r"\hline\endfoot",
        *(" & ".join(cells) + r" \\[2pt]" for cells in rows),
        r"\end{longtable}}",
    ]
    return "\n".join(lines) + "\n"
