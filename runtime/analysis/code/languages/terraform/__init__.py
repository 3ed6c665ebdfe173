"""Terraform and OpenTofu modules."""

from docsfab.runtime.analysis.code.language import SLASH_COMMENT, Language

LANGUAGE = Language(
    "Terraform",
    __name__,
    {"tf": "hcl", "tofu": "hcl"},
    rf'"(?:[^"\\\n]|\\.)*+"|#.*|{SLASH_COMMENT}',
    is_data=True,
    declares_interface=True,
    invoked_by='module "',
    invoked_files=("variables.tf", "main.tf"),
    package_markers=("variables.tf", "main.tf"),
    tests=r".*\.tftest\.hcl",
)
