"""Trains one plain network on each augmenter's variants, and prints its mean error over the classes.

It runs in the peers' environment, so it imports nothing of inkcalc: python judge.py CASE.npz SEED WAY...
"""

import os
import sys

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"

import numpy as np
import torch
from torch import nn

STEPS = 375
BATCH = 128


def albumentations(images, seed, settings="1.6,25,1"):
    """`settings` are the strength of the affine change, that of the elastic one, and pixels of shift."""
    import albumentations as al
    import cv2

    cv2.setNumThreads(1)
    affine, elastic, shift = map(float, settings.split(","))
    degrees = (-10 * affine, 10 * affine)
    steps = [
        al.Affine((1 - 0.17 * affine, 1 + 0.1 * affine), None, (-int(shift), int(shift)), degrees, degrees, p=1),
        al.ElasticTransform(elastic, 4, p=1),
        al.Morphological((2, 2), "dilation", p=0.1),
    ]
    pipeline = al.Compose(steps, seed=seed)
    return np.array([pipeline(image=image)["image"] for image in images])


def trivial(images, seed, settings="geometry"):
    """Kornia's TrivialAugment: with all its changes, with only the geometric ones, or with those made gentler."""
    from kornia.augmentation.auto import TrivialAugment

    def geometry(degrees, shear, shift):
        ranges = {"rotate": degrees, "shear_x": shear, "shear_y": shear, "translate_x": shift, "translate_y": shift}
        return [[(name, -most, most)] for name, most in ranges.items()]

    policies = {"all": None, "geometry": geometry(30, 0.3, 0.2), "gentle": geometry(20, 0.15, 0.07)}
    change = TrivialAugment(policies[settings])
    pictures = torch.from_numpy(images)[:, None].expand(-1, 3 if settings == "all" else 1, -1, -1) / 255
    with torch.no_grad():  # it draws one change for a whole call, so calls are kept small
        made = torch.cat([change(some) for some in pictures.split(49)])
    return (made[:, 0].clamp(0, 1) * 255).round().byte().numpy()


def network(classes):
    """About 140,000 parameters."""
    layers = []
    for channels, filters in ((1, 16), (16, 32), (32, 64)):
        layers += [nn.Conv2d(channels, filters, 3, padding=1), nn.MaxPool2d(2), nn.BatchNorm2d(filters), nn.ReLU()]
    layers += [nn.Flatten(), nn.Linear(576, 192), nn.ReLU(), nn.Linear(192, classes)]
    return nn.Sequential(*layers).to(memory_format=torch.channels_last)


def inputs(images):
    return (torch.from_numpy(images)[:, None] / 255).contiguous(memory_format=torch.channels_last)


def mean_error(images, labels, test, test_labels):
    net = network(labels.max() + 1)
    optimizer = torch.optim.AdamW(net.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=STEPS)
    order = torch.cat([torch.randperm(len(images)) for _ in range(STEPS * BATCH // len(images) + 1)]).numpy()
    with torch.autocast("cpu", enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported(), cache_enabled=False):
        for chosen in order[: STEPS * BATCH].reshape(STEPS, BATCH):
            optimizer.zero_grad()
            nn.functional.cross_entropy(net(inputs(images[chosen])), torch.from_numpy(labels[chosen])).backward()
            optimizer.step()
            schedule.step()
        with torch.no_grad():
            answers = net.eval()(inputs(test)).argmax(1).numpy()
    return np.mean([np.mean(answers[test_labels == label] != label) for label in np.unique(test_labels)])


if __name__ == "__main__":
    torch.set_num_threads(1)
    case, seed = np.load(sys.argv[1]), int(sys.argv[2])
    originals, parents = case["originals"], case["parents"]
    for way in sys.argv[3:]:
        torch.manual_seed(seed)
        name, *settings = way.split(":")
        images = case[name] if name in case else originals[parents]
        if name in ("albumentations", "trivial"):
            images = {"albumentations": albumentations, "trivial": trivial}[name](images, seed, *settings)
        images[: len(originals)] = originals
        print(mean_error(images, case["labels"][parents], case["test"], case["test_labels"]))
