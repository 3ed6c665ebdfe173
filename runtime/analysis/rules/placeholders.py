"""Names that a page makes up for its reader to replace."""

from docsfab.runtime.system.text.patterns import lazy_pattern

PLACEHOLDER = lazy_pattern(
    r"XX|XYZ|(?i:^-*(?:foo|bar|baz|xxx|xyz|something|flag|option|arg|key|name|param)s?\d?(?:$|[-_]))"
    r"|^(?:My|Your|Some)[A-Z]|^-*(?:my|your|some|other|custom)[-_]"
)
