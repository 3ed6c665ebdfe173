"""Tells a broken URL from one that we have misjudged, by how the site's other URLs fare."""

from collections import defaultdict
from dataclasses import dataclass

from docsfab.runtime.analysis.pages.file_kinds import markup_of
from docsfab.runtime.analysis.sites.link_map import LinkMap
from docsfab.runtime.analysis.sites.outcomes import Found, Missing, Unchecked
from docsfab.runtime.analysis.sites.site import Site

# So that checking one page of a large site does not parse all the others.
_SAMPLED_PAGES = 300
_MISREAD = Unchecked("most URLs of their site match no page, so its routing is not understood")
_MANY_LINKS = 8
_A_PART = Unchecked("most pages that their site links to are absent, so it is built with others")
_SERVED_APART = Unchecked("several of them lead under one URL that has no source here")


@dataclass(frozen=True)
class _Tally:
    found: int
    missing: int
    # The absent folders that several URLs lead under, none of which resembles a page's.
    foreign_folders: frozenset[str]
    # Most of its links to other pages lead to files that the checkout lacks.
    is_a_part: bool


class RouteDoubts:
    def __init__(self, link_map: LinkMap) -> None:
        self._map = link_map
        self._tallies: dict[Site, _Tally] = {}

    def about(self, site: Site, missing: Missing) -> Unchecked | None:
        if not (missing.by_route or site.config):
            return None
        if site not in self._tallies:
            self._tallies[site] = self._tally(site)
        tally = self._tallies[site]
        if not missing.by_route:
            return _A_PART if tally.is_a_part and markup_of(missing.expected) else None
        # Where the configuration hides the routes, only the site's own links can confirm ours.
        is_confirmed = tally.found >= max(10, tally.missing * 4) and not missing.has_namesake
        if site.route_doubt and not is_confirmed:
            return Unchecked(f"{site.route_doubt} in {site.config}")
        # A maintained site does not have most of its URLs broken.
        if tally.missing >= 10 and tally.missing > tally.found:
            return _MISREAD
        return _SERVED_APART if missing.empty_folder in tally.foreign_folders else None

    def _tally(self, site: Site) -> _Tally:
        found, missing, folders = set(), set(), defaultdict[str, set[str]](set)
        to_pages, to_absent_pages = 0, 0
        for one in self._map.links_from(site.paths[:: len(site.paths) // _SAMPLED_PAGES + 1]):
            match one.outcome:
                case Found(by_route=True):
                    found.add((one.link.path, one.file))
                case Missing(by_route=True) as outcome:
                    missing.add(outcome)
                    folders[outcome.empty_folder].add(outcome.expected)
                case Found(file) if file != one.link.path and markup_of(file):
                    to_pages += 1
                case Missing(expected) if markup_of(expected):
                    to_absent_pages += 1
                case _:
                    pass
        foreign = frozenset(
            folder for folder, paths in folders.items() if folder and len(paths) >= 3
        )
        own = [one for one in missing if one.empty_folder not in foreign]
        is_a_part = to_absent_pages >= _MANY_LINKS and to_absent_pages > to_pages + len(found)
        return _Tally(len(found), len(own), foreign, is_a_part)
