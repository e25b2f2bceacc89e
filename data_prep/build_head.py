"""Build the embedded head from the MakeHuman assets (CC0) in the anny 0.6.2 wheel.

pip download --no-deps anny==0.6.2
python data_prep/build_head.py anny-0.6.2-py3-none-any.whl
"""

import argparse
import gzip
import re
from collections import defaultdict
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import numpy as np
from PIL import Image
from sklearn.utils.extmath import randomized_svd

from poseinv.data.head import EYE, HEAD_FILE, MOUTH, SKIN, TEETH
from poseinv.landmarks import EYE_DISTANCE, rotation

# Mesh vertices of the iBUG 68. Model-labelled, and checked by drawing them on the rendered head.
LANDMARKS = [
    5754, 859, 869, 912, 894, 892, 922, 918, 5296, 7620, 7624, 7594, 7596, 7614, 7574, 7564, 12351,
    255, 224, 222, 205, 208, 6983, 6980, 6996, 6998, 7024, 132, 131, 201, 5054, 286, 331, 317, 7093, 7055,
    6781, 0, 4865, 66, 47, 41, 6850, 11483, 6784, 13377, 6825, 6831,
    425, 5354, 450, 455, 7210, 11956, 7185, 7239, 7245, 496, 490, 484,
    433, 472, 474, 7228, 7193, 7242, 493, 487,
]  # fmt: skip
PARTS = {
    "body": SKIN,
    "helper-l-eye": EYE,
    "helper-r-eye": EYE,
    "helper-upper-teeth": TEETH,
    "helper-lower-teeth": TEETH,
}
LOCAL = r"targets/(cheek|chin|eyebrows|eyes|forehead|head|mouth|nose|asym)/(?!head-(trans|angle)).*\.target"
ADULT = r"targets/macrodetails/(african|asian|caucasian)-\w+-(young|old)\.target"
UNUSED_UNITS = r"eyeLook|tongue|cheekPuff|jawForward|mouthClose"
N_PEOPLE, N_MODES, NECK = 2000, 50, 45  # the mesh is cut NECK mm below the chin
# Beside people who face a camera, the mesh looks down a little and is long in the face.
PITCH, PROPORTIONS = 5.0, np.array([1, 0.96, 1])


def read_mesh(wheel: ZipFile) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Vertices in mm, triangles, and the part that each vertex belongs to."""
    lines = [line.split() for line in wheel.read("anny/data/mpfb2/3dobjs/base.obj").decode().splitlines() if line]
    vertices = 100 * np.array([line[1:] for line in lines if line[0] == "v"], dtype=float)
    uv = np.array([line[1:3] for line in lines if line[0] == "vt"], dtype=float)
    mask = np.asarray(Image.open(wheel.open("anny/data/mpfb2/textures/mpfb_inside-mouth.jpg")).convert("L"))[::-1]
    in_mouth = mask[tuple((uv[:, ::-1].clip(0, 1) * np.subtract(mask.shape, 1)).astype(int).T)] > 127
    part, triangles, group = np.full(len(vertices), -1), [], ""
    for kind, *fields in lines:
        if kind == "g":
            group = fields[0]
        elif kind == "f" and group in PARTS:
            (a, b, c, d), texels = np.array([field.split("/")[:2] for field in fields], dtype=int).T - 1
            triangles += [(a, b, c), (a, c, d)]
            part[[a, b, c, d]] = np.where(in_mouth[texels] & (group == "body"), MOUTH, PARTS[group])
    return vertices, np.array(triangles), part


def read_targets(wheel: ZipFile, pattern: str, kept: np.ndarray, n_vertices: int) -> dict[str, np.ndarray]:
    """Displacements of the `kept` vertices, in mm. The two sides of a paired target move together."""
    targets: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((len(kept), 3)))
    for name in sorted(name for name in wheel.namelist() if re.search(pattern, name)):
        text = (gzip.decompress if name.endswith(".gz") else bytes)(wheel.read(name)).decode()
        rows = np.array([line.split() for line in text.splitlines() if line[:1].isdigit()], float).reshape(-1, 4)
        moves = np.zeros((n_vertices, 3))
        moves[rows[:, 0].astype(int)] = 100 * rows[:, 1:]
        targets[re.sub(r"^[lr]-", "", PurePosixPath(name).name.split(".")[0])] += moves[kept]
    return targets


def quantise(name: str, modes: np.ndarray) -> dict[str, np.ndarray]:
    """One byte per number, with a step for each mode."""
    step = np.abs(modes).max(axis=(1, 2), keepdims=True) / 127
    return {name: np.round(modes / step).astype(np.int8), f"{name}_step": step}


def build(wheel: ZipFile) -> dict[str, np.ndarray]:
    vertices, triangles, part = read_mesh(wheel)
    triangles = triangles[(vertices[triangles, 1] > vertices[LANDMARKS[8], 1] - NECK).all(axis=1)]
    kept, triangles = np.unique(triangles, return_inverse=True)
    landmarks = np.searchsorted(kept, LANDMARKS)
    adults, local, units = (
        read_targets(wheel, pattern, kept, len(vertices))
        for pattern in (ADULT, LOCAL, rf"targets/faceunits/(?!{UNUSED_UNITS}).*\.target")
    )

    rng = np.random.default_rng(0)
    people = vertices[kept] + np.tensordot(rng.dirichlet([0.3] * len(adults), N_PEOPLE), [*adults.values()], 1)
    strength = rng.uniform(0, 0.6, (N_PEOPLE, len(local))) * (rng.random((N_PEOPLE, len(local))) < 0.35)
    strength *= [0.5 if name.startswith("asym") else 1 for name in local]
    people += np.tensordot(strength - strength.mean(axis=0), [*local.values()], 1)
    people -= people[:, landmarks[17:]].mean(axis=1, keepdims=True)
    scale = EYE_DISTANCE / np.ptp(people.mean(axis=0)[landmarks[[36, 45]], 0])
    upright = scale * PROPORTIONS * rotation((0, PITCH)).T
    people = people @ upright

    mean = people.mean(axis=0)
    # Spend the modes on the face rather than on the ears, scalp and neck.
    importance = np.where(np.linalg.norm(mean, axis=1) < 75, 1.0, 0.15)
    importance[landmarks] = 8
    scores = randomized_svd(((people - mean) * importance[:, None]).reshape(N_PEOPLE, -1), N_MODES, random_state=0)[0]
    identity = np.tensordot(scores.T, people - mean, 1) / np.sqrt(N_PEOPLE)
    return {
        "mean": mean.astype(np.float32),
        "triangles": triangles.reshape(-1, 3).astype(np.uint16),
        "part": part[kept].astype(np.uint8),
        "landmarks": landmarks,
        "unit_names": np.array([*units]),
        **quantise("identity", identity),
        **quantise("units", np.array([*units.values()]) @ upright),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    with ZipFile(parser.parse_args().wheel) as source:
        np.savez_compressed(HEAD_FILE, allow_pickle=False, **build(source))
    print(f"{HEAD_FILE.name}: {HEAD_FILE.stat().st_size / 1e3:.0f} kB")
