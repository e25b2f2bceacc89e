"""Render synthetic people, and record what two landmark detectors report for them.

python data_prep/render_training_set.py build/rendered.npz
"""

import argparse
import subprocess
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from poseinv.data import load_head
from poseinv.data.render import Studio, render
from poseinv.detect import MeshDetector, tiles
from poseinv.landmarks import EXPRESSIONS, MESH_TO_IBUG
from poseinv.parallel import run_all

N_PEOPLE, N_VIEWS, SIDE, PER_JOB = 1500, 4, 224, 50  # a person's first view is frontal
SHARES = [0.25, 0.11, 0.11, 0.11, 0.2, 0.11, 0.11]  # of EXPRESSIONS; most real faces are neutral or smiling


def photograph(first: int) -> dict[str, np.ndarray]:
    """`PER_JOB` people, each with one expression: pictures, poses, and the detector's points in each."""
    head, detector, rng = load_head(), MeshDetector(), np.random.default_rng(first)
    labels = rng.choice(EXPRESSIONS, PER_JOB, p=SHARES)
    pose = rng.uniform([-50, -28], [50, 28], (PER_JOB, N_VIEWS, 2))
    pose[:, 0] = 0
    pictures = np.zeros((PER_JOB, N_VIEWS, SIDE, SIDE, 3), np.uint8)
    points = np.full((PER_JOB, N_VIEWS, 68, 2), np.nan)
    for person, label in enumerate(labels):
        identity, stretch = rng.normal(0, 1.1, len(head.identity)), rng.normal(1, [0.01, 0.03, 0.06])
        units = head.styled(label, rng) * rng.uniform(0.6, 1.2)
        across, above = rng.normal([0, 0.3], 0.3)
        studio = Studio(
            (SIDE, SIDE), 0.75, rng.uniform(500, 1500), (across, above, 1), rng.uniform(0.8, 1.1), first + person
        )
        vertices = head.vertices(identity, units) * stretch
        for shot, angles in enumerate(pose[person]):
            pictures[person, shot] = render(vertices, angles, studio)[0]
            for face in detector.detect(pictures[person, shot], where=tiles(pictures[person, shot], zoom=0)):
                points[person, shot] = face.points
    return {"pose": pose, "pictures": pictures, "mesh468": points}


def label_with_mediapipe(pictures: np.ndarray) -> np.ndarray:
    with TemporaryDirectory() as folder:
        builder = venv.EnvBuilder(with_pip=True)
        builder.create(folder)
        python = builder.ensure_directories(folder).env_exe
        source, result = Path(folder, "pictures.npy"), Path(folder, "points.npy")
        np.save(source, pictures)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "mediapipe==0.10.21"], check=True)
        subprocess.run([python, Path(__file__).with_name("label_with_mediapipe.py"), source, result], check=True)
        return np.load(result)[:, :, MESH_TO_IBUG]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output
    parts = run_all(photograph, [(first,) for first in range(0, N_PEOPLE, PER_JOB)], -1, "rendering")
    rendered = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    rendered["mesh478"] = label_with_mediapipe(rendered.pop("pictures"))
    output.parent.mkdir(parents=True, exist_ok=True)
    np.savez(output, allow_pickle=False, **rendered)
