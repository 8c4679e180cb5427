"""The peers' side of each benchmark. It runs in their environment, so it imports nothing of inkcalc.

All do the same work: rotation within 12°, a smooth displacement of about 0.8 pixels, and Gaussian noise.
"""

import multiprocessing
import os
import sys
import time
from pathlib import Path

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"

import numpy as np

SECONDS = 2


def rate(make_batch):
    """Images a second, and how much they differ from their originals on average."""
    originals, made = make_batch()
    change, count, started = np.abs(np.asarray(made, float) - originals).mean(), 0, time.perf_counter()
    while time.perf_counter() - started < SECONDS:
        count += len(make_batch()[1])
    return count / (time.perf_counter() - started), change


def albumentations_pipeline():
    import albumentations as al
    import cv2

    cv2.setNumThreads(1)
    steps = [al.Rotate(12, p=1), al.ElasticTransform(9, 4.5, p=1), al.GaussNoise((0.02, 0.02), p=1)]
    return al.Compose(steps)


def albumentations_rate(images):
    pipeline = albumentations_pipeline()
    return rate(lambda: (images[:256], [pipeline(image=image)["image"] for image in images[:256]]))


def albumentations(images, cores):
    with multiprocessing.Pool(cores) as pool:
        rates, changes = zip(*pool.map(albumentations_rate, [images] * cores, 1), strict=True)
    return sum(rates), changes[0]


def kornia(images, cores):
    import torch
    from kornia import augmentation

    torch.set_num_threads(cores)
    elastic = augmentation.RandomElasticTransform((13, 13), (4.5, 4.5), (1.3, 1.3), p=1)
    steps = torch.nn.Sequential(
        augmentation.RandomRotation(12, p=1), elastic, augmentation.RandomGaussianNoise(0, 0.02, p=1)
    )

    def batch(size):
        with torch.inference_mode():
            made = steps(torch.from_numpy(images[:size, None]) / 255)
            return images[:size], (made.clamp(0, 1) * 255).byte().numpy()[:, 0]

    return max(rate(lambda size=size: batch(size)) for size in (128, 512))


def keras(images, cores):
    import keras
    import tensorflow as tf

    elastic = keras.layers.RandomElasticTransform((1.0, 1.0), (0.1, 0.1), fill_mode="constant")
    steps = [keras.layers.RandomRotation(12 / 360, "constant"), elastic, keras.layers.GaussianNoise(0.02)]

    @tf.function
    def changed(batch):
        batch = tf.cast(batch[..., None], tf.float32)
        batch = steps[2](steps[1](steps[0](batch, training=True), training=True) / 255, training=True)
        return tf.cast(tf.clip_by_value(batch[..., 0], 0, 1) * 255, tf.uint8)

    return rate(lambda: (images[:512], changed(images[:512]).numpy()))


def write_class(job):
    import cv2

    folder, out, count = job
    pipeline, images = (
        albumentations_pipeline(),
        [cv2.imread(str(f), cv2.IMREAD_GRAYSCALE) for f in folder.glob("*.png")],
    )
    out.mkdir(parents=True)
    for number in range(count):
        image = images[number % len(images)]
        cv2.imwrite(str(out / f"{number}.png"), image if number < len(images) else pipeline(image=image)["image"])


if __name__ == "__main__":
    task, *arguments = sys.argv[1:]
    if task == "folders":
        folders = sorted(path for path in Path(arguments[0]).iterdir() if path.is_dir())
        with multiprocessing.Pool(2) as workers:
            workers.map(write_class, [(f, Path(arguments[1], f.name), 40_000 // len(folders)) for f in folders], 1)
    else:
        print(
            *{"albumentations": albumentations, "kornia": kornia, "keras": keras}[task](
                np.load(arguments[0]), int(arguments[1])
            )
        )
