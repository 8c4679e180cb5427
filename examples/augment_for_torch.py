"""Feed new variants to a PyTorch model of your own, through a DataLoader with spawned workers."""

import torch  # pyright: ignore[reportMissingImports]

from inkcalc import Augmenter
from inkcalc.augment import starter

if __name__ == "__main__":
    # Synthetic samples stand in for your own: arrays of any size, or lists of strokes.
    data = starter.samples(["add", "minus", "mul", "div"], each=64)
    augmenter = Augmenter(data.images, labels=[sample.label for sample in data.samples], size=32)
    loader = torch.utils.data.DataLoader(
        augmenter, batch_size=32, shuffle=True, num_workers=2, multiprocessing_context="spawn", persistent_workers=True
    )

    model = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(32 * 32, len(augmenter.classes)))
    optimizer = torch.optim.Adam(model.parameters())
    for _ in range(10):
        for images, labels in loader:
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(images / 255), labels).backward()
            optimizer.step()
    answers = model(torch.from_numpy(augmenter.originals) / 255).argmax(1).numpy()
    print("accuracy", (answers == augmenter.labels).mean())
