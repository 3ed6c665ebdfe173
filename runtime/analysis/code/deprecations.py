"""What a source file calls deprecated: by a mark, a warning, a message or a table of such names."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from docsfab.runtime.analysis.code.model import Declaration, SourceFile
from docsfab.runtime.analysis.code.vocabulary import is_distinctive, tabled_names, without_comments

_WORDS = ("eprecat", "EPRECAT", "RemovedIn", "[Obsolete")
_MARK = (
    r"(?i:@[\w.]*deprecat(?:ed|e\b|ion\b)\w*)|#\[deprecated|// Deprecated:"
    r"|\[\[?(?:Obsolete|deprecated)\b|@available\(.*deprecated|deprecated *= *\""
)
# A decorator that deprecates a way to call the function, and not the function.
_PARTIAL_MARK = r"(?i)@[\w.]*(?:arg|param|option|kw|positional)|\b(?:\w*(?:args?|params?)\w*)="
_ABOVE_A_DECLARATION = ("*", "/*", "//", "#", "@", "[")
_WARNS = (
    r"(?:import warnings\s*)?(?:(?:msg|message) = (?:\((?:(?!\)\n).){0,400}\)|[^\n]*)\n\s*)?"
    r"(?:[\w.]+\.)?(?:_?(?:warn\w*|emitWarning)\((?:(?!\)[;\n]).){0,500}?(?:(?i:deprecat)|RemovedIn)"
    # A helper that is handed the caller's values may only be looking through them.
    r"""|(?i:_?(?:warn_?)?deprecat(?:e|ed|ion)(?:_?warn\w*)?\(|(?!\w*(?:check|ignore|suppress))"""
    r"""\w*deprecat[\w.]*\(\s*(?:\w+=)?f?["'`]))"""
)
# A warning that is the first thing a function does, and so depends on no argument.
_WARNS_AT_ONCE = rf"(?s)[^(]*\((?:(?![:{{]\n).){{0,1500}}[:{{]\n\s*{_WARNS}"
# A warning that depends only on whether one name was given.
_WARNS_IF_GIVEN = (
    r"""(?s)if (?<!\wif )\(?(?:["'](\w+)["'] in [\w.]+|hasattr\(\w+, ["'](\w+)["']\)|(?:typeof )?"""
    r"""(?:\w+\??\.)*+(\w+)(?: !==? .?(?:undefined|null)["']?| is not [\w.]+)?)"""
    rf"\)?\s*+[{{:]\s*+(?={_WARNS})"
)
_NOUN = (
    r"(?:option|flag|setting|parameter|argument|keyword|method|function|property|attribute|class)"
)
# The start of a string or of a sentence: a name further in is not what is deprecated.
_OPENING = r"""(?:[(=,:\n]\s*f?["'`]|[.:\]] )"""
_ANNOUNCES = (
    rf"""(?i){_OPENING}(?:(?:the|use of|using|passing|setting|calling) )*"""
    rf"""(?:{_NOUN} )?[`'"\\]*((?:\w+[.#])*)(-{{0,2}}\w[\w-]{{2,60}})(?:\(\))?[`'"\\]* """
    rf"(?:(?:keyword |config |configuration )?{_NOUN} (?:(?:to|of|in) \S+ )?)?"
    r"(?:is|has been) (?:now )?deprecated(?! (?:for|when|if|with|as|on)\b)"
)
_ANNOUNCES_SEVERAL = (
    rf"""{_OPENING}(?:The )?((?:[`'"]*[\w-]+[`'"]*(?:, |,? and ))+[`'"]*[\w-]+)[`'"]* """
    rf"(?:{_NOUN}s )?(?:are|have been) (?:now )?deprecated"
)
_CALLED_SO = (
    r"""(?:\bdeprecated["']? ?[=:] ?[Tt]rue|["'][\[(*]*(?i:deprecated)(?:[\]).:*]| -|, ))"""
)
_REACH_OF_A_COMMENT = 2_500
_LONGEST_HEAD = 4_000


def has_other_notices(before: SourceFile, after: SourceFile) -> bool:
    """A quick look, which spares most files the search for what they deprecate."""
    now = _notice_lines(after)
    return bool(now) and now != _notice_lines(before)


def _notice_lines(file: SourceFile) -> list[str]:
    places = _places(file.text)
    lines = [file.lines[file.line_at(at) - 1] for at in places]
    return [*lines, *(declaration.name for declaration in _tabled(file, places))]


def _has_a_notice(text: str) -> bool:
    return any(word in text for word in _WORDS)


def _places(text: str) -> list[int]:
    present = (word for word in _WORDS if word in text)
    return sorted(found.start() for word in present for found in re.finditer(re.escape(word), text))


def deprecated_declarations(file: SourceFile) -> Iterator[Declaration]:
    """A name that this file does not declare comes as a word."""
    places = _places(file.text)
    for declaration in file.declarations if places else ():
        nearest = bisect_left(places, declaration.start - _REACH_OF_A_COMMENT)
        if nearest < len(places) and places[nearest] < declaration.end:
            if _is_wholly_deprecated(file, declaration):
                yield declaration
            elif declaration.parameters:
                yield from _deprecated_parameters(file, declaration)
    if places:
        yield from _module(file)
        yield from _tabled(file, places)
        yield from _named(file, places)


def _module(file: SourceFile) -> Iterator[Declaration]:
    """One that warns as it is imported. A call of `deprecated` marks only one name."""
    module = file.declarations[0] if file.declarations else None
    warning = module and re.search(rf"(?ms)^(?=[\w.]*warn){_WARNS}", file.text)
    if module and warning and module.kind == "module":
        yield module._replace(line=file.line_at(warning.start()))


def _is_wholly_deprecated(file: SourceFile, declaration: Declaration) -> bool:
    """One deprecated overload leaves the others current."""
    forms = (
        form for form in file.by_name[declaration.name] if form.identity == declaration.identity
    )
    return is_deprecated(file, declaration) and all(is_deprecated(file, form) for form in forms)


def is_deprecated(file: SourceFile, declaration: Declaration) -> bool:
    source = file.text[declaration.start : min(declaration.end, declaration.start + _LONGEST_HEAD)]
    says_so = _has_a_notice(source)
    if declaration.kind in ("flag", "command", "key", "variable"):
        return says_so and _is_described_so(declaration, source)
    if declaration.kind not in ("symbol", "member"):
        return False
    has_docstrings = file.language is not None and file.language.has_docstrings
    if not has_docstrings and _is_marked_above(file, declaration):
        return True
    if not says_so:
        return False
    if re.match(r"[\w.]*(?i:deprecat)\w*\(", declaration.value or ""):
        return not _has_a_notice(declaration.name)
    if has_docstrings and _says_so_itself(source):
        return True
    if "type" in declaration.traits:
        makers = (*file.by_name.get("__init__", ()), *file.by_name.get("constructor", ()))
        marks = [is_deprecated(file, each) for each in makers if each.owner == declaration.name]
        # Another constructor, or a static method, is still a way to use the class.
        has_statics = re.search(r"(?m)^\s*(?:public )?static ", file.source_of(declaration))
        return bool(marks) and all(marks) and not has_statics
    is_an_accessor = source.startswith(("@property", "@cached_property", "get "))
    if declaration.parameters is None and not is_an_accessor:
        return source.startswith("def __getattr__")
    code = without_comments(declaration.path, source)
    return bool(_is_marked(code) or re.match(_WARNS_AT_ONCE, code))


def _is_marked(head: str) -> bool:
    """By one of the decorators that a declaration starts with."""
    decorators = re.split(r"\b(?:def|class) |\n\s*(?:public|protected) ", head, maxsplit=1)[0]
    return head[:1] in "@#[" and any(
        re.match(_MARK, each) and not re.search(_PARTIAL_MARK, each)
        for each in re.split(r"\n\s*(?=@)", decorators)
    )


def _is_marked_above(file: SourceFile, declaration: Declaration) -> bool:
    in_comment = False
    for line in reversed(file.lines[max(0, declaration.line - 40) : declaration.line - 1]):
        text = line.strip()
        in_comment = in_comment or (text.endswith("*/") and "/*" not in text[1:])
        has_code = text.partition("*/")[2] != ""
        if has_code or not (in_comment or text.startswith(_ABOVE_A_DECLARATION)):
            break
        if _has_a_notice(text) and re.search(_MARK, text) and "@param" not in text:
            return True
        in_comment = in_comment and not text.startswith("/*")
    return False


def _is_described_so(setting: Declaration, source: str) -> bool:
    """By its own help text or schema, and not by that of something inside it."""
    found = re.search(_CALLED_SO, source)
    lead = source[: found.start()] if found else ""
    is_its_own = lead.count("{") <= 1 and (setting.kind != "command" or "\n@" not in lead)
    return bool(found and is_its_own and "def " not in lead)


def _says_so_itself(source: str) -> bool:
    """By a decorator, or by a docstring's notice that is not about one parameter."""
    header, _, rest = source.partition('"""')
    if len(re.findall(r"\b(?:def|class) ", header)) != 1:
        return _is_marked(header)
    docstring = rest.partition('"""')[0]
    notice = re.search(r"\.\. deprecated::.*((?:\n+ .*){0,2})", docstring)
    is_partial = notice and re.search(
        r"(?i)param|argum|passing|option|support|``", notice[1].partition("Use ")[0]
    )
    opening = (
        r"(?i)[\s*(\[]*deprecated(?! (?!since|in |use|alias|as of)\w)\b"
        r"|(?:.*\n)*? *\**this (?:function|method|class|property) is (?:now )?deprecated\b"
    )
    return bool(_is_marked(header) or (notice and not is_partial) or re.match(opening, docstring))


def _deprecated_parameters(file: SourceFile, function: Declaration) -> Iterator[Declaration]:
    """By a decorator that quotes one first, or by its entry in the documentation comment."""
    source = file.text[function.start : min(function.end, function.start + _LONGEST_HEAD)]
    if not _has_a_notice(source):
        return
    names = re.findall(r"""@[\w.]*deprecat\w*\(\s*(?:\w+=)?[\[({]?["'](\w+)["']""", source)
    names += re.findall(r"(?im)^\s*(?::param (?:\w+ )?)?(\w+)(?: \(.*\))?: \W*deprecated\b", source)
    yield from (part for part in function.parameters or () if part.name in names)


def _tabled(file: SourceFile, places: list[int]) -> Iterator[Declaration]:
    for at, name in tabled_names(file.path, file.text, "(?i:deprecat)", places):
        yield Declaration("word", name, "", file.path, file.line_at(at))


def _named(file: SourceFile, places: list[int]) -> Iterator[Declaration]:
    text = file.text
    said = [place for place in places if text.startswith("eprecated", place)]
    # A comment may speak of another library's names.
    code = without_comments(file.path, text).split("\n") if said else []
    for at in (place for place in said if "eprecated" in code[file.line_at(place) - 1]):
        start = max(0, at - 250)
        # A long message is written as several strings in a row.
        nearby = re.sub(r"""["'`]\s*\+?\n\s*\+?\s*f?["'`]""", "", text[start : at + 30])
        for found in re.finditer(_ANNOUNCES, nearby):
            yield from _meant(file, at, found[2], found[1].rstrip(".#").rpartition(".")[2])
        for listed in re.findall(_ANNOUNCES_SEVERAL, nearby):
            for name in re.findall(r"[\w-]+", listed.replace(" and ", " ")):
                yield from _meant(file, at, name, "")
    for found in re.finditer(_WARNS_IF_GIVEN, text):
        name = found[1] or found[2] or found[3]
        warning = re.split(r"\);?\n", text[found.end() : found.end() + 500], maxsplit=1)[0]
        is_an_aside = re.search(rf"\b(?:on|to|with|as|in|from) (?:the |an? )?\W?{name}\b", warning)
        if re.search(rf"""["'`][^\n]*\b{name}\b(?![=}}])""", warning) and not is_an_aside:
            yield from _meant(file, found.end(), name, "", is_given=True)


def _meant(
    file: SourceFile, at: int, name: str, holder: str, *, is_given: bool = False
) -> Iterator[Declaration]:
    """What a notice at this offset means by a name: the nearest thing that bears it."""
    around = (each for each in file.declarations if each.start <= at < each.end)
    functions = [each for each in around if each.parameters is not None]
    parameters = [part for each in functions for part in each.parameters or () if part.name == name]
    declared = [
        declaration
        for declaration in file.by_name.get(name, ())
        if declaration.kind not in ("parameter", "choice") and "imported" not in declaration.traits
    ]
    nearest = (
        [declaration for declaration in parameters if not holder]
        or [
            declaration for declaration in declared if holder and declaration.owner.endswith(holder)
        ]
        or [declaration for declaration in declared if declaration in functions and not is_given]
    )
    if nearest:
        yield from nearest
    elif is_distinctive(name):
        yield Declaration("word", name, "", file.path, file.line_at(at))
