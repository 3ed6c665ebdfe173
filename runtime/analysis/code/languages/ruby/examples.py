"""Ruby in a page."""

import re

from docsfab.runtime.analysis.code.examples.syntax import Binding, ExampleSyntax
from docsfab.runtime.analysis.code.model import Declaration
from docsfab.runtime.analysis.code.vocabulary import blank


def _takes_a_hash(method: Declaration) -> bool:
    """A method with no keywords of its own gets them as one positional argument."""
    parameters = method.parameters or ()
    return bool(parameters) and not any("keyword" in each.traits for each in parameters)


SYNTAX = ExampleSyntax(
    names="identifier constant instance_variable",
    links="call scope_resolution",
    arguments="argument_list",
    bindings=(
        Binding("assignment", "left", "right"),
        Binding("operator_assignment", "left"),
        Binding("class", "name", "superclass/0"),
        Binding("module", "name"),
        Binding("for", "pattern"),
        Binding("keyword_parameter", "name"),
        Binding("optional_parameter", "name"),
        *map(Binding, ("block_parameters", "method_parameters", "exception_variable")),
    ),
    ignored="block do_block",
    keyword="pair",
    prepare=lambda text: re.sub(r"(?m)^ *(?:>>|=>.*|irb\S*>)", lambda at: blank(at[0]), text),
    constructor="new",
    # Those of Object, Class and Module, and those that Rails and RSpec give to every object.
    universal_members="alias_method allocate ancestors any_instance as_json attr_accessor "
    "attr_reader attr_writer autoload blank? class class_eval class_exec class_variable_get "
    "class_variable_set clone const_defined? const_get const_set constants define_method "
    "define_singleton_method descendants display dup enum_for eql? equal? expects extend freeze "
    "frozen? hash in? include include? included_modules inspect instance_eval instance_exec "
    "instance_method instance_methods instance_of? instance_variable_defined? "
    "instance_variable_get instance_variable_set instance_variables is_a? itself kind_of? method "
    "method_defined? methods module_eval name nil? object_id prepend presence present? "
    "pretty_inspect private_methods public_instance_methods public_methods public_send "
    "remove_method respond_to? send should should_receive singleton_class singleton_methods stub "
    "stubs subclasses superclass tap then to_enum to_json to_param to_s to_yaml try undef_method "
    "yield_self",
    platform_types="Array Date Dir File Hash IO JSON Kernel Logger Object Rails Set String Time",
    reopens_types=True,
    takes_any_keyword=_takes_a_hash,
)
