"""The audit as one HTML page."""

from collections import defaultdict

from inkcalc.data.dataset import Dataset
from inkcalc.train.audit import Audit
from inkcalc.train.reports.rendering import rendered

_EXAMPLES = 12


def audit_page(name: str, data: Dataset, found: Audit) -> str:
    members = defaultdict(list)
    for at, sample in enumerate(data.samples):
        if not sample.parent:
            members[sample.label].append(at)
    suspected = {suspect.file for suspect in found.suspects}
    return rendered(
        "audit.html",
        title=f"Audit: {name}",
        found=found,
        images={s.file: image for s, image in zip(data.samples, data.images, strict=True) if s.file in suspected},
        examples={label: data.images[own[:: len(own) // _EXAMPLES + 1]] for label, own in members.items()},
        skipped=data.skipped,
    )
