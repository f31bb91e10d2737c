"""Study folders in which concepts come in scenes, so that context can help."""

import numpy as np
import polars as pl


def write_folder(folder, *, items=240, concepts=12, scenes=3, noise=None, names=None, seed=0):
    """`noise` maps each table's name to its detector's noise. `scenes=0` gives no context."""
    folder.mkdir()
    names = names or [f"concept {number}" for number in range(concepts)]
    rng, noises = np.random.default_rng(0), np.random.default_rng(seed + 1)
    for half in ("train", "test"):
        ids = pl.Series("id", [f"{half} {number}" for number in range(items)])
        chance = 0.25
        if scenes:
            in_scene = rng.integers(scenes, size=(items, 1)) == np.arange(concepts) % scenes
            chance = np.where(in_scene, 0.8, 0.01)
        labels = (rng.random((items, concepts)) < chance).astype(np.int8)
        tables = {"labels": labels} | {
            name: 2.0 * labels - 1 + noises.normal(0, spread, labels.shape)
            for name, spread in (noise or {"scores": 2}).items()
        }
        for name, values in tables.items():
            frame = pl.from_numpy(values, names).insert_column(0, ids)
            frame.write_parquet(folder / f"{half}.{name}.parquet")
    return folder
