"""What each language's reader finds: public names, flags, keys and variables, with defaults."""

import os
import random
import sys
from importlib.util import module_from_spec
from textwrap import dedent
from types import SimpleNamespace

import pytest

from docsfab.runtime.analysis.code import registry
from docsfab.runtime.analysis.code.language import Language
from docsfab.runtime.analysis.code.reading import read_source, same_program, source_text
from docsfab.runtime.analysis.code.roles import role_of

# A source, what it must declare publicly, and after `!` what it must not.
SOURCES = {
    "include/kiln.h": (
        """
        #ifndef KILN_H
        #define KILN_H
        #define KILN_LIMIT 30
        #ifdef __cplusplus
        extern "C" {
        #endif
        typedef struct kiln_s { int heat; void (*done)(int); } kiln_t;
        enum mode { MODE_FAST, MODE_SLOW = 2 };
        KILN_API const char *kiln_fire(kiln_t *kiln, int hours);
        #ifdef __cplusplus
        }
        #endif
        #endif
        """,
        "KILN_LIMIT=30 kiln_t kiln_s.heat kiln_s.done MODE_SLOW=2 kiln_fire(kiln,hours) ! KILN_H",
    ),
    "src/main.c": (
        """
        static struct option options[] = {
          {"dry-run", no_argument, 0, 'n'},
          {0, 0, 0, 0}
        };
        int helper(int argc, char **argv) {
          getopt_long(argc, argv, "nq:", options, 0);
          if (!strcmp(argv[1], "--fast")) return getenv("KILN_HOME") != 0;
        }
        """,
        "--dry-run -n -q --fast KILN_HOME ! helper(argc,argv)",
    ),
    "include/kiln.hpp": (
        """
        namespace kiln {
        class KILN_EXPORT Oven : public Base<int> {
          int secret;
         public:
          explicit Oven(int heat = 3);
          void fire(int hours) const { if (hours) { WEIRD_MACRO { } } }
        };
        using Stove = Oven;
        namespace detail { void inner(); }
        }
        """,
        "kiln.Oven Oven.constructor(heat=3) Oven.fire(hours) kiln.Stove"
        " ! Oven.secret kiln.detail.inner()",
    ),
    "src/main.cpp": (
        """
        DEFINE_int32(max_heat, 900, "Heat");
        int main() {
          app.add_option("-j,--jobs", jobs, "How many")->default_val(4)->envname("KILN_JOBS");
          options.add_options()
            ("d,debug", "Say more", value<bool>()->default_value("false"))
            ("quiet", "Say less");
        }
        """,
        '--max_heat=900 --jobs=4 -j=4 KILN_JOBS=4 --debug="false" --quiet',
    ),
    "src/Oven.cs": (
        """
        namespace Kiln;
        public class Oven : Base {
          public const int Limit = 30;
          [Option('v', "verbose", Default = true)]
          public bool Verbose { get; set; }
          internal void Hidden() {}
          public void Fire(int hours = 2) {
            var jobs = new Option<int>("--jobs", "-j") { DefaultValueFactory = _ => 4 };
            var home = Environment.GetEnvironmentVariable("KILN_HOME") ?? "here";
          }
        }
        """,
        'Kiln.Oven Oven.Limit=30 Oven.Fire(hours=2) --verbose=true --jobs=4 KILN_HOME="here"'
        " ! Oven.Hidden()",
    ),
    "src/Oven.kt": (
        """
        package kiln
        class Oven(val heat: Int = 3) : CliktCommand(name = "bake") {
          val maxJobs by option(help = "How many", envvar = "KILN_JOBS").int().default(4)
          val quiet by option("-q", "--quiet").flag("--loud")
          internal fun hidden() {}
          fun fire(hours: Int = 2) {}
          companion object { const val LIMIT = 30 }
        }
        fun Oven.vent() = 1
        typealias Stove = Oven
        """,
        "kiln.Oven Oven.heat=3 Oven.fire(hours=2) Oven.LIMIT=30 Oven.vent() kiln.Stove bake"
        " --max-jobs=4 KILN_JOBS=4 --quiet --loud ! Oven.hidden()",
    ),
    "lib/kiln.rb": (
        """
        module Kiln
          class Oven < Thor
            DEFAULTS = { heat: 3 }.freeze
            attr_reader :size
            desc "bake POT", "Bakes it"
            method_option :jobs, aliases: "-j", default: 4
            def fire(pot, hours: 2)
              opts.on "-c", "--[no-]color", "Use colors" do |v|
                ENV.fetch("KILN_HOME", "here")
              end
            end
            alias burn fire
            private
            def hidden; end
          end
        end
        """,
        "Kiln.Oven DEFAULTS.heat=3 Oven.size Oven.fire(pot,hours=2) Oven.burn bake --jobs=4 -j=4"
        ' --color --no-color -c KILN_HOME="here" ! Oven.hidden()',
    ),
    "src/Oven.php": (
        """
        <?php
        namespace Kiln;
        class Oven extends Command {
          public const LIMIT = 30;
          protected $signature = 'bake {pot} {--Q|queue=slow : Which queue}';
          public function fire(int $hours = 2) {
            $this->addOption('jobs', 'j', InputOption::VALUE_REQUIRED, 'How many', 4)
              ->addOption('quiet');
            return getenv('KILN_HOME') ?: 'here';
          }
          private function hidden() {}
        }
        """,
        'Kiln.Oven Oven.LIMIT=30 Oven.fire(hours=2) bake --queue="slow" --jobs=4 -j=4 --quiet'
        " KILN_HOME='here' ! Oven.hidden()",
    ),
    "Sources/Oven.swift": (
        """
        public struct Oven: ParsableCommand {
          @Option(name: .shortAndLong, help: "How many") var maxJobs: Int = 4
          @Flag(inversion: .prefixedNo) var color = true
          public func fire(_ pot: Pot, for hours: Int = 2) {}
          func hidden() {}
        }
        public extension Oven {
          func vent() {}
        }
        """,
        "Oven Oven.fire(pot,for=2) Oven.vent() --max-jobs=4 -m=4 --no-color=true ! Oven.hidden()",
    ),
    "variables.tf": (
        """
        variable "heat" {
          default = 3
        }
        variable "oven" {
          type = object({ size = optional(number, 2) })
        }
        output "id" {
          value = 1
        }
        terraform {
          required_version = "1.5"
        }
        """,
        "heat=3 oven oven.size=2 output.id Terraform=1.5",
    ),
    "api.yaml": (
        """
        openapi: 3.0.0
        paths:
          /ovens/{id}:
            get:
              operationId: getOven
              parameters:
                - name: limit
                  schema: {default: 20}
        components:
          schemas:
            Oven:
              properties:
                type: {type: string, default: gas}
        """,
        '/ovens/{id} getOven /ovens/{id}.limit=20 Oven Oven.type="gas" ! paths openapi',
    ),
    "action.yml": (
        "inputs:\n  heat:\n    default: 3\noutputs:\n  pot:\n    description: It\nruns: {}\n",
        "inputs.heat=3 outputs.pot ! runs inputs.heat.default=3",
    ),
    "chart/values.yaml": ("image: &i\n  tag: 3\nother:\n  <<: *i\n", "image.tag=3 other.tag=3"),
    "chart/templates/a.yaml": ("a: {{ .Values.image.tag | default 3 }}\n{{- end }}", "image.tag=3"),
    "main.go": (
        """
        package main
        type CLI struct {
          MaxJobs int `help:"How many" short:"j" default:"4" env:"KILN_JOBS"`
          Bake Bake `cmd:"" help:"Bakes"`
          Pot string `arg:"" help:"Which"`
        }
        func add() { flags.IPVar(&at, "gateway", nil, "Where"); flags.GetString("other") }
        """,
        '--max-jobs="4" -j="4" KILN_JOBS="4" bake --gateway=nil ! --pot --other',
    ),
    "src/main.rs": ('fn f() { c.arg(arg!(-t --title <T> "Sets --it")); }', "--title -t ! --it"),
    "kiln/bake.py": (
        'from cleo.helpers import option\nX = [option("dry-run", "n")]',
        "--dry-run -n",
    ),
}


def shown(declaration):
    if declaration.parameters is not None:
        return f"{declaration.full_name}({','.join(map(shown, declaration.parameters))})"
    return declaration.full_name + (f"={declaration.value}" if declaration.value else "")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=["lf", "crlf", "cr"])
@pytest.mark.parametrize("path", SOURCES)
def test_declarations(path, line_end):
    source, expected = SOURCES[path]
    saved = "\ufeff" + dedent(source).lstrip().replace("\n", line_end)
    file = read_source(path, source_text(saved.encode()))
    found = {shown(each) for each in file.declarations if each.is_public}
    wanted, _, unwanted = expected.partition(" ! ")
    assert file.error_line is None
    assert set(wanted.split()) - found == set()
    assert found.isdisjoint(unwanted.split())


@pytest.mark.parametrize("path", SOURCES)
def test_garbled_source_gives_only_declarations_that_lie_in_it(path):
    chance, source = random.Random(path), dedent(SOURCES[path][0])
    for _ in range(25):
        start, end = sorted(chance.randrange(len(source)) for _ in range(2))
        text = source[:start] + chance.choice(["", "é(", '"', "}", "\n#"]) + source[end:]
        file = read_source(path, text)
        assert all(1 <= each.line <= len(file.lines) for each in file.declarations)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.yaml", "".join(" " * level + "a:\n" for level in range(300))),
        ("a.json", '{"a":' * 5_000 + "1" + "}" * 5_000),
        ("a.toml", "a = " + "[" * 5_000 + "]" * 5_000),
        ("package.json", "[" * 200_000 + "]" * 200_000),
        ("a.kt", "val a = " + '"${' * 2_000 + '}"' * 2_000),
        ("a.tf", "a = " + '"${' * 2_000 + '}"' * 2_000),
        ("a.rb", "a = " + '"#{' * 2_000 + '}"' * 2_000),
        (
            "a.py",
            "".join(" " * level + "if a:\n" for level in range(1_500)) + " " * 1_500 + 'f"{a}"',
        ),
        ("a.rb", f"a = <<{'A' * 300}\nx\n{'A' * 300}\n"),
    ],
    ids=range(9),
)
def test_deep_nesting_is_a_file_that_does_not_parse(path, text):
    assert read_source(path, text).error_line
    assert not same_program(path, text, text.replace("a", "b") + "1")


def test_comments_and_layout_change_no_program_unless_users_see_them():
    assert same_program("a.rb", "x = 1 # one\n", "x  =  1\n")
    assert same_program("a.yaml", "a: [1] # one\n", "a:\n  - 1\n")
    assert same_program("a.py", '"""One."""\nx = 1\n', '"""Two."""\nx = 1\n')
    assert not same_program("a.py", '"""One."""\nf(__doc__)\n', '"""Two."""\nf(__doc__)\n')


@pytest.mark.parametrize(
    ("body", "is_same"),
    [
        ("if a:\n        b( 'x y' )  # why\n    c()", True),
        ("if a:\n        b('x y')\n        c()", False),
        ("if a:\n        b('xy')\n    c()", False),
    ],
)
def test_spaces_count_in_indentation_and_in_strings(body, is_same):
    program = "def e():\n    pass\n\ndef f():\n    {}\n".format
    assert (
        same_program("a.py", program("if a:\n        b('x y')\n    c()"), program(body)) is is_same
    )


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("playground/assets/app.js", "sample"),
        ("packages/create/template-vue/config.json", "sample"),
        ("modules/a/examples/simple/main.tf", "sample"),
        ("src/main/java/com/example/App.java", "product"),
        ("chart/templates/service.yaml", "product"),
        ("src/Kiln.Tests/Oven.cs", "test"),
        ("fuzz/Cargo.toml", "test"),
        ("README.MD", "tooling"),
    ],
)
def test_roles(path, role):
    assert role_of(path) == role


@pytest.mark.parametrize(
    "header",
    [
        "template <typename T, KILN_ENABLE_IF(sizeof(T) > 2 && !a<T>::b)>\nauto fire(T heat) -> T;",
        "auto fire(int heat) -> decltype(heat.size(), true);",
        "int fire(int heat)\n    KILN_ATTRS((warn_unused));",
        "bool PRINTF_LIKE(1, 2) fire(const char *heat);",
        "STACK_OF(Pot) *fire(int heat);",
        "struct Oven { int a; KILN_FIELDS(X) };\nenum : uint8_t { A };\nvoid fire(int heat);",
        "struct Oven { Oven() : a([b]() { return b; }), c(1) {} };\nvoid fire(int heat);",
        "bool a =\n#ifdef X\ntrue\n#else\nfalse\n#endif\n;\nvoid fire(int heat);",
    ],
)
def test_a_header_parses_despite_its_macros(header):
    file = read_source("kiln.hpp", f"{header}\n")
    assert (file.error_line, file.by_name["fire"][0].parameters[0].name) == (None, "heat")


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("docs/api/openapi.yaml", "product"),
        ("docs/examples/openapi.yaml", "sample"),
        ("charts/kiln/ci/big-values.yaml", "tooling"),
        ("src/kiln/cli/test/__init__.py", "product"),
        ("tests/cli/test/helpers.py", "test"),
        ("test.c", "test"),
    ],
)
def test_the_role_of_a_file_in_an_unusual_place(path, role):
    assert role_of(path) == role


def test_thor_spells_an_option_with_dashes():
    file = read_source("cli.rb", "class A < Thor\n  method_option :max_heat, default: 3\nend\n")
    assert file.by_name["--max-heat"][0].value == "3"


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        (".env.example", "variable"),
        ("app.env.example", "variable"),
        ("app.environment.toml", "key"),
    ],
)
def test_only_an_env_file_declares_variables(path, kind):
    assert [each.kind for each in read_source(path, "PORT = 80\n").declarations] == [kind]


def test_a_language_package_may_have_an_underscore_in_its_name(monkeypatch):
    name = f"{registry.__package__}.languages.objective_c"
    language = Language("Objective-C", name, {"m": ""})
    monkeypatch.setitem(sys.modules, name, SimpleNamespace(LANGUAGE=language))
    monkeypatch.setattr(os, "listdir", lambda _: ["__init__.py", "__pycache__", "objective_c"])
    fresh = module_from_spec(registry.__spec__)
    registry.__spec__.loader.exec_module(fresh)
    assert fresh.language_of("cart.m") is language
