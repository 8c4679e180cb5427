"""The audit as one HTML page."""

from collections import defaultdict

from inkcalc.data.dataset import Dataset
from inkcalc.train.audit import Audit
from inkcalc.train.reports.html import figures, gallery, page, picture, section, skipped, table, tag

_SHOWN = 120
_TITLES = {
    "label": "Likely wrong labels",
    "scribble": "Scribbles",
    "duplicate": "Duplicates",
    "near-duplicate": "Near-duplicates",
}


def audit_page(name: str, data: Dataset, found: Audit) -> str:
    images = {sample.file: image for sample, image in zip(data.samples, data.images, strict=True)}
    files = defaultdict(list)
    for sample in data.originals().samples:
        files[sample.label].append(sample.file)

    def examples(label: str, count: int) -> str:
        return tag("span", *(picture(images[file], file) for file in files[label][:: len(files[label]) // count + 1]))

    parts = [
        figures(
            {"samples": f"{found.count:,}", "classes": str(len(found.classes)), "suspects": f"{len(found.suspects):,}"}
        ),
        section("What to do next", tag("ul", *(tag("li", line) for line in found.advice))),
    ]
    for kind, title in _TITLES.items():
        if suspects := [suspect for suspect in found.suspects if suspect.kind == kind]:
            cards = ((images[suspect.file], suspect.file, suspect.reason) for suspect in suspects[:_SHOWN])
            parts.append(section(f"{title}: {len(suspects):,}", gallery(cards)))
    if found.careless_writers:
        rows = (list(writer.values()) for writer in found.careless_writers)
        parts.append(section("Careless writers", table(("Writer", "Suspects", "Samples"), rows)))
    if found.look_alikes:
        pairs = (
            [" and ".join(p["classes"]), p["in_between"], *(examples(c, 5) for c in p["classes"])]
            for p in found.look_alikes
        )
        parts.append(section("Look-alike pairs", table(("Classes", "Samples in between", "", ""), pairs)))
    classes = (
        (label, count, found.short_classes.get(label, ""), examples(label, 14))
        for label, count in found.classes.items()
    )
    parts.append(section("Classes", table(("Class", "Samples", "Short by", ""), classes)))
    return page(f"Audit: {name}", *parts, skipped(data.skipped))
