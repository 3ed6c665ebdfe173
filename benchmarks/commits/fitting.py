"""Fits the ranker, and validates it by leaving whole repositories out."""

from collections import defaultdict, namedtuple
from itertools import chain, islice

import numpy as np

from benchmarks.commits.models import fit_logistic, fit_passages, matrix
from benchmarks.commits.scoring import PLACES, reached
from docsfab.runtime.analysis.ranking import weights
from docsfab.runtime.analysis.ranking.ranker import fit_of_the_best
from docsfab.runtime.analysis.ranking.windows import windows

FOLDS = 6
# Of code-only commits, with those that a finding or a gap flags whatever the model says.
FLAGGED = 0.19
# A word is a signal if this many repositories use it, so that none is one project's own.
WORD_REPOSITORIES = 25
LABEL_AT_DISTANCE = {0: 1, 1: 0.5, 2: 0.2, 3: 0.1}
MODES = {
    "with message and history": (),
    "no message": ("message",),
    "no history": ("past",),
    "neither": ("message", "past"),
}
Lines = namedtuple("Lines", "path line end_line")


def source_of(signal):
    """What a signal is drawn from, if that is something a user's checkout may lack."""
    name = signal.removeprefix("best: ")
    if name.startswith(("message", "title ", "change has a title")):
        return "message"
    return "past" if name.startswith("past: ") else None


def labels_of(sample):
    """For each edit, 1 for the candidates that it touches, and a little for those next to it."""

    def label(spot, path, line, end):
        distance = max(0, line - spot["end"], spot["start"] - end)
        return LABEL_AT_DISTANCE.get(distance, 0) if path == spot["path"] else 0

    rows = [[label(spot, *place) for place in sample["places"]] for spot in sample["spots"]]
    return np.array([row for row in rows if any(row)], "f")


class Data:
    def __init__(self, samples):
        self.samples = samples
        self.names = next(sample["names"] for sample in samples if sample["names"])
        self.masks = {
            source: np.array([source_of(name) == source for name in self.names])
            for source in ("message", "past")
        }
        for sample in samples:
            columns = np.array(sample.pop("columns"), "f").reshape(len(self.names), -1)
            sample["rows"], sample["labels"] = columns.T.copy(), labels_of(sample)
        repositories = sorted({sample["repo"] for sample in samples})
        self.folds = np.array([repositories.index(sample["repo"]) % FOLDS for sample in samples])
        self.fold_count = min(FOLDS, len(repositories))
        self.word_repositories = min(WORD_REPOSITORIES, len(repositories))
        self.is_paired = np.array([bool(sample["spots"]) for sample in samples])

    def fit(self, without_fold=None):
        commits = [
            (sample["rows"], sample["labels"])
            for sample, fold in zip(self.samples, self.folds, strict=True)
            if len(sample["labels"]) and fold != without_fold
        ]
        return fit_passages(commits, list(self.masks.values()))

    def rankings(self, models, lacking):
        """For each sample its rows and their chances, by the model that has not seen it."""
        for sample, fold in zip(self.samples, self.folds, strict=True):
            rows = sample["rows"]
            for source in lacking:
                rows = rows * ~self.masks[source]
            yield rows, weights.shares(models[fold].forward(rows)[0].tolist()) if len(rows) else []


def hits(sample, chances):
    places = [Lines(*place) for place in sample["places"]]
    ends = [
        (places[one.members[0]], places[one.members[-1]])
        for one in islice(windows(places, chances), PLACES)
    ]
    found = [{"path": a.path, "line": a.line, "endLine": b.end_line} for a, b in ends]
    return [reached(spot, found + sample["findings"]) for spot in sample["spots"]]


def fit_need(data, signals, lacking):
    """The weights by name, and each sample's odds by a model that has not seen its repository."""
    users = defaultdict(set)
    for sample, own in zip(data.samples, signals, strict=True):
        for name in own:
            users[name].add(sample["repo"])
    names = sorted(
        n for n in users if len(users[n]) >= data.word_repositories and source_of(n) not in lacking
    )
    rows, labels = matrix(signals, names), data.is_paired.astype(float)
    penalties = np.array([6.0 if "word " in name else 8.0 for name in names])
    odds = np.zeros(len(labels))
    for fold in range(data.fold_count):
        seen, unseen = np.flatnonzero(data.folds != fold), np.flatnonzero(data.folds == fold)
        fitted = fit_logistic(rows[seen], labels[seen], penalties)
        odds[unseen] = rows[unseen] @ fitted[:-1] + fitted[-1]
    fitted = fit_logistic(rows, labels, penalties)
    return dict(zip([*names, weights.BIAS], fitted, strict=True)), odds


def fit(samples, folder=None):
    """Writes the weights to `folder`, or else over those that docsfab ships."""
    data = Data(samples)
    models = [data.fit(fold) for fold in range(data.fold_count)]
    tables = []
    print("Left-out repositories: commits and spots reached by five; by default, commits reached")
    for mode, lacking in MODES.items():
        signals, found = [], []
        for sample, (rows, chances) in zip(samples, data.rankings(models, lacking), strict=True):
            columns = dict(zip(data.names, rows.T.tolist(), strict=True))
            signals.append(sample["change"] | fit_of_the_best(columns, chances))
            found.append(hits(sample, chances) if sample["spots"] else [])
        table, odds = fit_need(data, signals, lacking)
        odds[[bool(sample["findings"] or sample["gaps"]) for sample in samples]] = 100
        table[weights.THRESHOLD] = threshold = np.quantile(odds[~data.is_paired], 1 - FLAGGED)
        tables.append(table)
        is_reached, paired = np.array(list(map(any, found))), data.is_paired
        print(
            f"{mode:<26}{is_reached[paired].mean():.1%} {np.mean(list(chain(*found))):.1%};",
            f"{(is_reached & (odds >= threshold))[paired].mean():.1%}",
            f"with {FLAGGED:.0%} of code-only flagged",
        )
    model = data.fit()
    rows = dict(zip(data.names, model.weights, strict=True))
    write(
        weights.PASSAGE_WEIGHTS,
        folder,
        "signal, its own weight, then its weight in each hidden unit",
        rows | {weights.BIAS: model.bias, weights.OUTPUT: model.output},
    )
    rows = {name: [table.get(name, 0) for table in tables] for name in tables[0]}
    rows = {
        name: row for name, row in rows.items() if "word " not in name or max(map(abs, row)) >= 0.04
    }
    write(weights.CHANGE_WEIGHTS, folder, f"signal, then its weight: {'; '.join(MODES)}", rows)


def write(file, folder, columns, rows):
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        file = folder / file.name
    lines = ["# Written by `python -m benchmarks.commits fit`.", f"# Columns: {columns}."]
    lines += ["\t".join([name, *(f"{value:.2f}" for value in row)]) for name, row in rows.items()]
    file.write_text("\n".join(lines) + "\n")
