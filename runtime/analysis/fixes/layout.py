"""Replaces part of a line, and keeps the table or title that holds the line well formed."""

import re
from itertools import takewhile
from typing import NamedTuple

from docsfab.runtime.analysis.findings.model import Fix
from docsfab.runtime.system.text.width import display_width

_GRID_BORDER = re.compile(r"\s*\+[-=:][-=:+]*\+\s*")
_PIPE_DELIMITER = re.compile(r"\s*(?:\|[ :]*-+[ :]*)+\|\s*")
_SIMPLE_BORDER = re.compile(r"\s*=+(?: +=+)+\s*")
_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1+")
_SETEXT_UNDERLINE = re.compile(r"([=-])\1+")
_COLUMN_GAP = re.compile(r"(?<! ) {2,}+(?=\S)")
_LINES_OF_AN_ENTRY = 3


class _Table(NamedTuple):
    """A column ends at one of `edges`, in display cells. There are none if rows do not line up."""

    rows: range
    edges: list[int]
    # What a row has at an edge, unless its cell spans that edge.
    separators: str

    def cell_end(self, line: str, column: int) -> tuple[int, int] | None:
        """The first edge that this line has at or after the column, and its index in the line."""
        for edge in self.edges:
            index = _index_at(line, edge) if edge >= column else len(line)
            if index < len(line) and line[index] in self.separators:
                return edge, index
        return None


class Layout:
    """Edits a page's lines, which have no line ends."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        # Kept, since a large table may have a fix in every row.
        self._table: _Table | None = None

    def replace(self, index: int, fixes: list[Fix], *, is_rst: bool) -> bool:
        """The fixes must not overlap. False, with nothing changed, if one would break markup."""
        lines = self.lines
        if not (self._table and index in self._table.rows):
            self._table = _table_at(lines, index, is_rst)
        if not all(_fits(lines, index, fix, self._table, is_rst) for fix in fixes):
            return False
        width = display_width(lines[index].rstrip())
        # From the right, so that one fix does not move the next.
        for fix in sorted(fixes, key=lambda fix: -fix.column):
            self._table = _replace(lines, index, fix, self._table)
        if not self._table:
            _fit_adornments(lines, index, width, is_rst)
        return True


def _fits(lines: list[str], index: int, fix: Fix, table: _Table | None, is_rst: bool) -> bool:
    if "\n" in fix.new or (fix.old.count("`") - fix.new.count("`")) % 2:
        return False
    if is_rst and table and "\t" in lines[index]:
        return False
    if is_rst and _is_in_csv_table(lines, index):
        return all(fix.new.count(mark) == fix.old.count(mark) for mark in ',"')
    return is_rst or fix.new.count("|") == fix.old.count("|") or not _is_pipe_row(lines, index)


def _replace(lines: list[str], index: int, fix: Fix, table: _Table | None) -> _Table | None:
    """Returns the table as it is afterwards."""
    line, end = lines[index], fix.column + len(fix.old)
    head = line[: fix.column] + fix.new
    if not (table and (cell_end := table.cell_end(line, display_width(line[:end])))):
        lines[index] = head + (line[end:] if table else _realigned(lines, index, head, end))
        return table
    edge, stop = cell_end
    keeps_margin = table.separators != " " and line[stop - 1] == " "
    text = (head + line[end:stop]).rstrip() + " " * keeps_margin
    extra = max(0, display_width(text) - edge)
    for row in table.rows if extra else ():
        lines[row] = _widened(lines, row, table, edge, extra)
    lines[index] = text + " " * (edge + extra - display_width(text)) + line[stop:]
    edges = [one + extra * (one >= edge) for one in table.edges]
    return _Table(table.rows, edges, table.separators)


def _realigned(lines: list[str], index: int, head: str, end: int) -> str:
    """The rest of the line. In a listing such as `--help` prints, its column stays where it is."""
    line = lines[index]
    if not (gap := _COLUMN_GAP.search(line, end)):
        return line[end:]
    column = display_width(line[: gap.end()])
    near = range(
        max(0, index - _LINES_OF_AN_ENTRY), min(len(lines), index + _LINES_OF_AN_ENTRY + 1)
    )
    if not any(_has_column(lines[row], column) for row in near if row != index):
        return line[end:]
    cell = line[end : gap.start()]
    return cell + " " * max(2, column - display_width(head + cell)) + line[gap.end() :]


def _has_column(line: str, column: int) -> bool:
    at = _index_at(line, column)
    return line[at - 2 : at] == "  " and bool(line[at : at + 1].strip())


def _widened(lines: list[str], row: int, table: _Table, edge: int, extra: int) -> str:
    line = guide = lines[row]
    # In a simple table, only the dashes under a row say which columns its cells span.
    if table.separators == " " and re.fullmatch(r" *-[- ]*", "".join(lines[row + 1 : row + 2])):
        guide = lines[row + 1]
    cell_end = table.cell_end(guide, edge)
    if not (cell_end := cell_end and table.cell_end(line, cell_end[0])):
        # Dashes that span into the last column must end where its border does.
        return line + "-" * extra * bool(re.fullmatch(r"[- ]*-", line) and len(line) > edge)
    stop = cell_end[1]
    # A border grows by its own character, and keeps the colon that aligns its column.
    border = re.search(r"(?:^|[+| ]):?(-+|=+):? ?$", line[:stop])
    if border and (line[stop] == "+" or re.fullmatch(r"[-=:| ]+", line)):
        return line[: border.end(1)] + border[1][0] * extra + line[border.end(1) :]
    return line[:stop] + " " * extra + line[stop:]


def _table_at(lines: list[str], index: int, is_rst: bool) -> _Table | None:
    if not lines[index].lstrip().startswith(("|", "+")):
        return _simple_table_at(lines, index) if is_rst else None
    rows = _run_around(lines, index, r"\s*[|+]")
    if borders := [lines[row] for row in rows if _GRID_BORDER.fullmatch(lines[row])]:
        return _Table(rows, sorted({at for line in borders for at in _columns(line, "+")}), "|+")
    if len(rows) > 1 and _PIPE_DELIMITER.fullmatch(delimiter := lines[rows[1]]):
        edges = _columns(delimiter, "|")
        lines_up = all(_columns(lines[row], "|") == edges for row in rows)
        return _Table(rows, edges if lines_up else [], "|")
    return None


def _simple_table_at(lines: list[str], index: int) -> _Table | None:
    """It ends at its third border, or at an earlier one that a blank line follows."""
    borders: list[int] = []
    for row, line in enumerate(lines):
        if not borders and row > index:
            break
        if line.lstrip().startswith("=") and _SIMPLE_BORDER.fullmatch(line):
            borders.append(row)
            if borders[2:] or (borders[1:] and not "".join(lines[row + 1 : row + 2]).strip()):
                if borders[0] < index < row:
                    # The last column has no edge: its text may run past the border.
                    edges = [found.end() for found in re.finditer("=+", line)][:-1]
                    return _Table(range(borders[0], row + 1), edges, " ")
                borders = []
    return None


def _is_pipe_row(lines: list[str], index: int) -> bool:
    rows = _run_around(lines, index, r".*\|") if "|" in lines[index] else ()
    return any(re.fullmatch(r"[ >|:]*-[-|: ]*", lines[row]) for row in rows)


def _is_in_csv_table(lines: list[str], index: int) -> bool:
    indent = len(lines[index]) - len(lines[index].lstrip())
    above = (lines[row] for row in range(index - 1, -1, -1)) if indent else ()
    opening = next((line for line in above if line[:indent].strip()), "")
    return "csv-table::" in opening


def _fit_adornments(lines: list[str], title: int, width: int, is_rst: bool) -> None:
    """A line under or over a title must reach its end. One that matched it goes on matching."""
    now = display_width(lines[title].rstrip())
    for row in (title + 1, title - 1) if is_rst else (title + 1,):
        line = lines[row].rstrip() if 0 <= row < len(lines) else ""
        rule = (_ADORNMENT if is_rst else _SETEXT_UNDERLINE).fullmatch(line.lstrip())
        if not rule or len(rule[0]) < min(width, 4):
            return
        if len(line) == width or (is_rst and len(line) < now):
            lines[row] = line[: -len(rule[0])].ljust(now, rule[1]) + lines[row][len(line) :]


def _run_around(lines: list[str], index: int, pattern: str) -> range:
    def count(rows: range) -> int:
        return len(list(takewhile(lambda row: re.match(pattern, lines[row]), rows)))

    above, below = count(range(index - 1, -1, -1)), count(range(index + 1, len(lines)))
    return range(index - above, index + below + 1)


def _columns(line: str, mark: str) -> list[int]:
    found = re.finditer(rf"(?<!\\)[{mark}]", line)
    return [display_width(line[: one.start()]) for one in found]


def _index_at(line: str, column: int) -> int:
    if line.isascii():
        return column
    index, at = 0, 0
    while index < len(line) and (at < column or not display_width(line[index])):
        index, at = index + 1, at + display_width(line[index])
    return index
