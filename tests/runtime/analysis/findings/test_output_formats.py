import json
import re
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from docsfab.runtime.analysis.findings import ci_formats
from docsfab.runtime.analysis.findings.compact import compact
from docsfab.runtime.analysis.findings.json_form import report_json
from docsfab.runtime.analysis.findings.log_safety import log_json
from docsfab.runtime.analysis.findings.model import (
    Comparison,
    Evidence,
    Finding,
    Fix,
    Gap,
    Place,
    Report,
    Suspect,
)
from docsfab.runtime.analysis.findings.text import report_lines
from docsfab.runtime.analysis.limitation import Limitation
from docsfab.runtime.system.credentials.masking import guard
from docsfab.runtime.system.text.styles import paint

EVIDENCE = (Evidence("t.py", 1, "old", 'F = "--fast"'), Evidence("t.py", 2, "new", 'F = "--quick"'))
FINDING = Finding(
    *("docs/a b.md", 3, "renamed", "error", "`--fast` is now `--quick`.", "--fast"),
    *("Run `tool --fast` now.", EVIDENCE, Fix(10, "--fast", "--quick")),
)
REPORT = Report(
    (FINDING,),
    (Suspect("b.md", 4, 6, "`run` changed"),),
    (Gap("undocumented", "go", "No page mentions `go`."),),
    (Limitation("unparsed", "x.py does not parse.", "x.py"),),
    2,
    Comparison("old", "new", "v1 with the working tree", ("t.py",), True),
)


def text(report):
    return "\n".join(paint(line, colour=False) for line in report_lines(report))


def test_text_shows_the_passage_the_code_and_the_fix():
    assert text(REPORT).split("\n") == [
        "Compared v1 with the working tree.",
        "",
        "docs/a b.md:3: error: `--fast` is now `--quick`. [renamed]",
        "    3 | Run `tool --fast` now.",
        "      |           ^^^^^^",
        '      - t.py:1  F = "--fast"',
        '      + t.py:2  F = "--quick"',
        "  fix | Run `tool --quick` now.",
        *("", "Sections to edit, best first:", "  check b.md:4-6", "      - `run` changed"),
        *("", "Gaps", "  - No page mentions `go`."),
        *("", "Limitations", "  - x.py does not parse.", ""),
        "1 finding (1 with a certain fix) in 2 pages; 1 suspect; 1 gap; 1 limitation.",
    ]


def test_a_long_line_is_cut_around_its_subject():
    finding = replace(FINDING, passage="長" * 500 + " --fast " + "x" * 500, fix=None)
    passage, underline = text(Report((finding,))).split("\n")[1:3]
    assert len(passage) < 130
    assert underline.index("^") == passage.index("--fast") + passage.count("長")


def test_a_credential_that_spans_the_subject_is_masked():
    guard("secret--fast-0123456789")
    finding = replace(FINDING, passage="Use secret--fast-0123456789 here")
    assert "0123456789" not in text(Report((replace(finding, fix=None),)))
    assert "0123456789" not in text(Report((finding,)))


def test_compact_leads_with_what_was_not_covered():
    lines = compact(REPORT).split("\n")
    assert lines[2] == "limitation: x.py does not parse."
    assert "  fix: --fast -> --quick" in lines


def test_json_has_the_documented_members():
    body = report_json(REPORT)
    assert body["findings"][0]["fix"] == {"column": 10, "old": "--fast", "new": "--quick"}
    assert body["findings"][0]["evidence"][0]["revision"] == "old"
    assert body["suspects"][0]["endLine"] == 6


def test_github_annotations():
    finding = replace(FINDING, path="a,b:c.md", summary="100%", evidence=())
    assert next(ci_formats.github_lines(Report((finding,)))) == (
        "::error file=a%2Cb%3Ac.md,line=3,col=11,endColumn=16,title=docsfab renamed"
        "::a,b:c.md:3: 100%25%0AFix: replace `--fast` with `--quick`."
    )


def test_suspects_and_placed_gaps_are_notices_at_their_sections():
    suspect = Suspect("b.md", 4, 6, "It lists the flags.", heading="Flags", action="add")
    gap = Gap("undocumented", "go", "No page mentions `go`.", place=Place("c.md", 7, 9))
    report = Report((), (suspect,), (gap,))
    assert [line.split("::")[2] for line in ci_formats.github_lines(report)] == [
        'b.md:4: Add to "Flags": It lists the flags.',
        "c.md:7: No page mentions `go`.",
    ]
    assert [one["location"]["path"] for one in ci_formats.gitlab_report(report)] == ["b.md", "c.md"]
    assert len(ci_formats.sarif_log(report, "1")["runs"][0]["results"]) == 2


def test_sarif_places_and_fixes():
    result, suspect = ci_formats.sarif_log(REPORT, "1")["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "docs/a%20b.md"},
        "region": {"startLine": 3, "startColumn": 11, "endColumn": 17},
    }
    (change,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert (change["insertedContent"], suspect["level"]) == ({"text": "--quick"}, "note")


def test_fingerprints_survive_moved_lines_and_tell_twins_apart():
    def names(*lines):
        report = Report(tuple(replace(FINDING, line=line) for line in lines))
        return [entry["fingerprint"] for entry in ci_formats.gitlab_report(report)]

    assert names(3, 9) == names(40, 77)
    assert len(set(names(3, 9))) == 2


HOSTILE = st.lists(
    st.sampled_from(["::", "error::x", "\n", "\r", " ", "#", "##", "[", "vso[", "\x1b[0K", "%0A"]),
    max_size=6,
).map("".join)


@given(HOSTILE, HOSTILE, HOSTILE)
def test_no_text_becomes_a_ci_command(path, words, more):
    evidence = (Evidence(path, 1, "old", words),)
    finding = Finding(path, 1, "c", "error", words, more, words + more, evidence, Fix(0, "", more))
    report = Report((finding,), (Suspect(path, 1, 1, words),), (), (Limitation("c", words),))
    annotations = list(ci_formats.github_lines(report))
    encoded = log_json(report_json(report))
    for output in (text(report), encoded, "\n".join(annotations)):
        assert not re.search(r"##(vso)?\[|\x1b|\r", output)
    assert not re.search(r"(?m)^\s*::", text(report))
    assert len("\n".join(annotations).splitlines()) == 3
    assert json.loads(encoded) == report_json(report)


def test_findings_with_one_cause_show_its_proof_once():
    other = replace(FINDING, line=9, fix=Fix(10, "--fast", "--rapid"))
    shown = text(Report((FINDING, replace(FINDING, path="c.md"), other)))
    counts = [shown.count(part) for part in ("^^^^^^", "t.py:1", "tool --quick", "tool --rapid")]
    assert counts == [3, 2, 1, 1]


def test_an_unlikely_section_takes_one_line_unless_it_is_the_best():
    chances = {"a.md": 0.05, "b.md": 0.04}
    suspects = [Suspect(path, 1, 2, "Why.", heading="H", chance=c) for path, c in chances.items()]
    assert text(Report(suspects=tuple(suspects))).split("\n")[1:5] == [
        *("  check a.md:1-2  H", "      - Why.", "  maybe b.md:1-2  H", ""),
    ]
