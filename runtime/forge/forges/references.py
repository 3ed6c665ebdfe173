"""Reads the ways in which people name a change."""

import re
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from docsfab.runtime.forge.forges.hosts import web_url
from docsfab.runtime.forge.forges.model import ChangeRef, ForgeKind, ProjectAddress
from docsfab.runtime.forge.forges.remotes import KnownProjects
from docsfab.runtime.system.credentials.masking import holds_credential
from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.settings.project_file import PROJECT_FILE
from docsfab.runtime.system.text.inert import one_line

_FORMS = "Give the change's URL, host/group/project!N, or its number in this project."
_NUMBER = re.compile(r"[!#]?([0-9]+)")
_LABEL = re.compile(r"([^\s/.~!#][^\s/!#]*/[^\s!#]+)[!#]([0-9]+)")
_WEB = re.compile(r"(?i)https?://")
# What follows the number is a tab of the change's page, or its raw form.
_LINK = re.compile(r"(.+?)/(?:-/)?(merge_requests|pull|pulls)/([0-9]+)(?:\.diff|\.patch|/.*)?")
_LINK_KINDS: dict[str, ForgeKind] = {"merge_requests": "gitlab", "pull": "github", "pulls": "gitea"}


def looks_like_change(text: str) -> bool:
    """Whether `parse_change` is the one to accept or refuse this text. True of every web URL."""
    text = text.strip()
    return bool(_WEB.match(text) or _NUMBER.fullmatch(text) or _LABEL.fullmatch(text))


def parse_change(text: str, known: KnownProjects) -> ChangeRef:
    """The change, under its project's own spelling, so that it has one label however named."""
    text = text.strip()
    if holds_credential(text) or re.match(r"(\w+://)?[^/]*@", text):
        raise Refusal(
            "change-holds-credential",
            "That reference holds a user name or a credential, so it is not repeated here.",
            "Give it without one. Login comes from glab, gh or a token variable.",
        )
    if number := _NUMBER.fullmatch(text):
        return ChangeRef(known.remotes[known.main_remote()], _number(number[1]))
    if _WEB.match(text):
        return _parse_link(text, known)
    if label := _LABEL.fullmatch(text):
        return ChangeRef(_known_project(label[1], known), _number(label[2]))
    raise Refusal("change-reference-invalid", f"{one_line(text)} does not name a change.", _FORMS)


def _parse_link(text: str, known: KnownProjects) -> ChangeRef:
    try:
        link = _LINK.fullmatch(unquote(web_url(text)).partition("://")[2])
    except ValueError:
        link = None
    if not link:
        # The query is left out, since that is where links carry tokens.
        raise Refusal(
            "change-url-unsupported",
            f"{one_line(re.split('[?#]', text)[0])} is not the link of a merge or pull request.",
            f"{_FORMS} To use a web page, commit a copy and attach that.",
        )
    project = _known_project(link[1], known)
    # The link says what kind of forge it is, but never lowers the remote's scheme.
    scheme = "https" if urlsplit(text).scheme == "https" else urlsplit(project.host.url).scheme
    kind = project.host.kind or _LINK_KINDS[link[2]]
    host = replace(project.host, url=f"{scheme}://{project.host.name}", kind=kind)
    return ChangeRef(replace(project, host=host), _number(link[3]))


def _known_project(label: str, known: KnownProjects) -> ProjectAddress:
    for project in known.all:
        if project.label.lower() == label.lower():
            return project
    names = ", ".join(project.label for project in known.all) or "none"
    raise Refusal(
        "change-project-unrelated",
        f"{one_line(label)} is neither a remote of this checkout nor a related project "
        f"(known: {names}).",
        f"Name one of those in full, or add it to relatedProjects in {PROJECT_FILE}.",
    )


def _number(digits: str) -> int:
    if len(digits) > 12 or not int(digits):
        raise Refusal(
            "change-number-invalid", f"No change has the number {one_line(digits, 20)}.", _FORMS
        )
    return int(digits)
