"""`poseinv.analyze` on real photos and clips, with the model and the detector that ship."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw
from sklearn.metrics import roc_auc_score

import poseinv
from data_prep import real_sets
from data_prep.build_visibility import HELD_OUT_FOLD
from poseinv.landmarks import MAIN_MEASURES, Faces

from .real_faces import Section

Change = Callable[[Image.Image, np.ndarray], Image.Image]  # of a photo, given its 68 points
_PER_LABEL = 500  # photos of FER2013
# Frames of the public clips, model-labelled from pictures of them.
_HAND_OVER = {"hand_bird.mkv": range(13, 42), "hand_eat.mkv": range(19, 29)}  # in the second, over the lower lip only
_SMILE_OR_NOT = {
    "talking, with a few slight smiles": ("d13.mp4", range(186)),
    "frowning and gaping": ("d3.mp4", range(95, 354)),
    "laughing": ("d13.mp4", range(195, 231)),
    "grinning": ("d0.mp4", range(28, 56)),
}
_BLINKS = {"single_face.mp4": ([27], [22, 23, 31, 32]), "d0.mp4": ([65, 66], [61, 62, 70, 71])}  # shut, and open
_WINK = "d3.mp4", range(36, 46)  # with her right eye


def _masked(colour: str) -> Change:
    def change(photo: Image.Image, points: np.ndarray) -> Image.Image:
        ImageDraw.Draw(photo).polygon(points[[*range(2, 15), 30]].ravel().tolist(), colour)
        return photo

    return change


def _dark_glasses(photo: Image.Image, points: np.ndarray) -> Image.Image:
    for eye in points[36:42], points[42:48]:
        reach = np.array([0.9 * np.ptp(eye[:, 0]), 0.17 * (points[8, 1] - points[27, 1])])
        ImageDraw.Draw(photo).ellipse([*(eye.mean(axis=0) - reach), *(eye.mean(axis=0) + reach)], "#151210")
    return photo


def _dimmed(photo: Image.Image, points: np.ndarray) -> Image.Image:
    noise = np.random.default_rng(0).normal(0, 2, (photo.height, photo.width, 3))
    return Image.fromarray((0.15 * np.asarray(photo) + noise).clip(0, 255).astype(np.uint8))


_CHANGES: dict[str, Change] = {
    "as it is": lambda photo, points: photo,
    "at 15% of the light, with noise": _dimmed,
    **{f"mask, {colour}": _masked(colour) for colour in ("lightblue", "white", "black", "tan", "sienna", "red")},
    "mouth cropped off": lambda photo, points: photo.crop((0, 0, photo.width, round(points[33, 1]))),
    "dark glasses": _dark_glasses,
    "upside down": lambda photo, points: photo.rotate(180),
}


def largest_faces(paths: list[Path], model: object = None) -> pd.DataFrame:
    """One row of `analyze` for each photo: that of its largest face."""
    table = poseinv.analyze(paths, model=model).sort_values("face_size_px", ascending=False)
    return table.drop_duplicates("source").set_index("source").loc[list(map(str, paths))]


def _changed(faces: Faces, change: Change) -> pd.DataFrame:
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.jpg") for number in range(len(faces))]
        for path, original, points in zip(paths, faces.label("path"), faces.pixels):
            change(Image.fromarray(real_sets.picture(original)), points).save(path, quality=92)
        return largest_faces(paths)


def what_is_visible(data: Path) -> Iterator[Section]:
    """On the people whom the visibility network has not seen."""
    london, pointing = (
        photos[real_sets.fold_of(photos) == HELD_OUT_FOLD]
        for photos in (real_sets.london(data), real_sets.pointing(data))
    )
    faces = real_sets.detected(london)
    statuses = {
        name: _changed(faces, change)["status"].value_counts(normalize=True) for name, change in _CHANGES.items()
    }
    yield f"status in % of {len(faces)} London photos", 100 * pd.DataFrame(statuses).fillna(0).T
    pointing = pointing.query("abs(tilt) <= 30")
    ok = 100.0 * (largest_faces(pointing["path"].tolist())["status"] == "ok")
    yield "Pointing'04, % ok by nominal pan", ok.groupby(pointing["pan"].abs().to_numpy()).agg(["mean", "count"])


def clips(data: Path, more: Path | None) -> Iterator[Section]:
    paths = {path.name: path for folder in filter(None, (data / "video", more)) for path in folder.iterdir()}

    def main_face(name: str) -> pd.DataFrame:
        table = poseinv.analyze(paths[name])
        return table[table["face_id"] == table.loc[table["status"] == "ok", "face_id"].mode()[0]].set_index("frame")

    hands = {}
    for name, covered in _HAND_OVER.items():
        unlabelled = main_face(name)["expression"].isna()
        hands[name] = {
            "covered": len(covered),
            "noticed": unlabelled[covered].sum(),
            "others": unlabelled.drop(covered).sum(),
        }
    yield "frames with a hand over the mouth, and others without a label", pd.DataFrame(hands)
    if more is None:
        return
    rows = {name: main_face(name) for name in ("single_face.mp4", "d0.mp4", "d3.mp4", "d6.mp4", "d13.mp4")}
    yield (
        "frames labelled, %",
        pd.Series({name: 100 * table["expression"].notna().mean() for name, table in rows.items()}),
    )
    happy = {
        what: (rows[name].loc[frames, "expression"] == "happy").mean() for what, (name, frames) in _SMILE_OR_NOT.items()
    }
    yield "frames called happy, %", 100 * pd.Series(happy)
    columns = [f"{name}_mm" for name in (*MAIN_MEASURES[:2], "eye_opening_left", "eye_opening_right")]
    eyes = {
        f"{name}, {state}": rows[name].loc[frames, columns].mean()
        for name, both in _BLINKS.items()
        for state, frames in zip(("shut", "open"), both)
    }
    yield "blinks and a wink", pd.DataFrame(eyes | {"wink": rows[_WINK[0]].loc[_WINK[1], columns].mean()}).T


def fer_photos(train: Path, odd: bool, per_label: int) -> pd.DataFrame:
    """The `path` and `label` of each label's first odd- or even-numbered photos. Settings were chosen on even ones."""
    numbered = (
        path for path in sorted(train.glob("*/Training_*.jpg")) if path.stem.removeprefix("Training_").isdigit()
    )
    paths = [path for path in numbered if int(path.stem[-1]) % 2 == odd]
    return pd.DataFrame({"path": paths, "label": [path.parent.name for path in paths]}).groupby("label").head(per_label)


def fer2013(train: Path) -> Iterator[Section]:
    photos = fer_photos(train, odd=True, per_label=_PER_LABEL)
    table = largest_faces(photos["path"].tolist()).assign(truth=photos["label"].to_numpy())
    yield f"status in % of {len(table)} photos of FER2013", 100 * table["status"].value_counts(normalize=True)
    rows = table[table["status"] == "ok"]
    chances, right = rows.filter(regex="^p_").rename(columns=lambda name: name[2:]), rows["expression"] == rows["truth"]
    surprise = -np.log((chances * pd.get_dummies(rows["truth"])).sum(axis=1))
    by_label = pd.DataFrame(
        {
            "AUC": {name: roc_auc_score(rows["truth"] == name, chances[name]) for name in chances},
            "recall, %": 100 * right.groupby(rows["truth"]).mean(),
            "given, %": 100 * rows["expression"].value_counts(normalize=True),
            "called happy, %": 100 * (rows["expression"] == "happy").groupby(rows["truth"]).mean(),
        }
    )
    yield "FER2013 by label", by_label
    overall = {
        "log loss": surprise.mean(),
        "log loss, each label counting alike": surprise.groupby(rows["truth"]).mean().mean(),
        "balanced accuracy, %": by_label["recall, %"].mean(),
        "accuracy, %": 100 * right.mean(),
        "mean top probability, %": 100 * chances.max(axis=1).mean(),
    }
    yield "FER2013", pd.Series(overall)
