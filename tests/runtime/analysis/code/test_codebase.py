"""Names that are reached through bases, aliases and re-exports, and which of them users see."""

import pickle

import pytest

from docsfab.runtime.analysis.code.codebase import Codebase
from docsfab.runtime.analysis.code.model import Absent, Declaration
from docsfab.runtime.analysis.code.reading import read_source
from docsfab.runtime.system.git.snapshots import WorkingSnapshot
from support.checkout import Checkout


def codebase(folder, files):
    return Codebase(WorkingSnapshot(Checkout.create(folder / "repo", files).repository), 1_000_000)


def named(code, path, name):
    return next(code.files([path])).by_name[name][0]


@pytest.mark.parametrize(
    ("ending", "base", "heir"),
    [
        ("py", "class Base:\n    def Fire(self): pass\n", "class Oven(a.Base): pass\n"),
        ("py", "class Base:\n    def Fire(self): pass\n", "from a import Base as Oven\n"),
        ("ts", "export class Base { Fire() {} }", 'export { Base as Oven } from "./a"'),
        ("ts", "class Base<T> { Fire() {} }", "class Oven<T, C = D> extends Base<T, C> {}"),
        ("go", "package a\ntype Base interface{ Fire() }\n", "package b\ntype Oven = a.Base\n"),
        ("java", "interface Base { void Fire(); }", "interface Oven extends Base<X> {}"),
        ("hpp", "struct Base { void Fire(); };", "using Oven = a::Base;"),
        ("cs", "class Base { public void Fire() {} }", "class Oven : A.Base {}"),
        ("kt", "open class Base {\n  fun Fire() {}\n}\n", "typealias Oven = Base\n"),
        ("rb", "module Base\n  def Fire; end\nend\n", "class Oven\n  include Base\nend\n"),
        ("php", "<?php trait Base { function Fire() {} }", "<?php class Oven { use Base; }"),
        ("swift", "class Base {\n  func Fire() {}\n}\n", "class Oven: Base {}\n"),
    ],
)
def test_members_come_from_bases_and_aliases(tmp_path, ending, base, heir):
    code = codebase(tmp_path, {f"a.{ending}": base, f"b.{ending}": heir})
    oven = named(code, f"b.{ending}", "Oven")
    assert code.member(oven, "Fire").path == f"a.{ending}"
    assert isinstance(code.member(oven, "Vent"), Absent)


@pytest.mark.parametrize(
    "source",
    [
        "import other\nclass Oven(other.Oven): pass\n",
        "from other import Oven as Base\nclass Oven(Base): pass\n",
        "from other import Pot\nclass Oven(Pot): pass\n",
    ],
)
def test_a_foreign_base_may_have_any_member(tmp_path, source):
    code = codebase(tmp_path, {"a.py": source, "b.py": "class Pot: pass\n"})
    assert code.member(named(code, "a.py", "Oven"), "fire") is None


PACKAGE = {
    "kiln/__init__.py": "from ._oven import Oven\nfrom .pots import *\n",
    "kiln/_oven.py": "class Oven:\n    def fire(self): pass\ndef helper(): pass\n",
    "kiln/pots.py": "def glaze(): pass\n",
    "kiln/util.py": 'def tidy(): pass\noption("--fast")\noption("--x", help=SUPPRESS)\n',
}


def test_an_import_path_is_followed_through_re_exports(tmp_path):
    code = codebase(tmp_path, PACKAGE)
    for dotted in ("kiln.Oven.fire", "kiln.glaze", "kiln.util.tidy"):
        assert isinstance(found := code.lookup(dotted), Declaration)
        assert dotted.endswith(found.name)
    assert code.lookup("kiln.Oven.vent") == Absent("kiln._oven.Oven", "vent", "kiln/_oven.py", 1)
    assert code.lookup("kiln.tidy") == Absent("kiln", "tidy", "kiln/__init__.py", 1)
    assert code.lookup("os.absent") is None


def test_what_users_can_see(tmp_path):
    code = codebase(tmp_path, PACKAGE)
    expected = {
        ("_oven", "fire"): "interface",
        ("_oven", "helper"): "internal",
        ("pots", "glaze"): "interface",
        ("util", "tidy"): "importable",
        ("util", "--fast"): "interface",
        ("util", "--x"): "internal",
    }
    assert expected == {
        (module, name): code.exposure(named(code, f"kiln/{module}.py", name))
        for module, name in expected
    }


def test_a_parsed_file_can_go_to_another_process():
    file = read_source("action.yml", "name: Tool\ninputs:\n  level: {default: 1}\nruns: {}\n")
    assert file.declarations and pickle.loads(pickle.dumps(file)) == file
