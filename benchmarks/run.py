"""Measures inkcalc beside its peers: python benchmarks/run.py [NAME...]. See docs/benchmarks.md."""

import argparse
import os
import tempfile
from contextlib import chdir

import augmenting
import collecting
import learning
import reading
import route
import scale
import serving
import strangers
from common import data

QUICK = {
    "server": serving.a_roomful,
    "collecting": collecting.samples_a_minute,
    "prompts": collecting.leaning_prompts,
    "outlook": collecting.shown_figure,
    "memory": augmenting.in_memory,
    "folders": augmenting.to_folders,
    "training": learning.beside_lenet,
    "tutorial": route.tutorial,
    "instant": strangers.instant_time,
    "certainty": strangers.certainty,
    "one-shot": strangers.one_shot,
    "symbols": learning.shipped_model,
    "adapting": learning.adapting,
    "ink": reading.ink,
    "alignment": reading.alignment,
    "photos": reading.pictures,
    "start": scale.start_up,
    "pages": scale.many_readings,
    "stroke": scale.one_more_stroke,
    "folder": scale.folder_of_photos,
    "window": scale.window,
    "loading": scale.loading,
    "scale": scale.ten_times,
}
LONG = {
    "few": strangers.few_samples,
    "backbone": strangers.backbone_errors,
    "advice": learning.advice,
    "exports": learning.exports,
    "peers": strangers.peer_settings,
    "route": route.every_case,
    "spread": route.spread,
    "best": learning.best_on_mnist,
    "classics": learning.classics,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(QUICK | LONG)}; by default the quick ones")
    names = parser.parse_args().names or list(QUICK)
    if unknown := set(names) - set(QUICK | LONG):
        parser.error(f"there is no benchmark {', '.join(unknown)}")
    data()
    for name in names:
        print(f"\n## {name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            os.environ["XDG_CONFIG_HOME"] = scratch
            (QUICK | LONG)[name]()
