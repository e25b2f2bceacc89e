import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from numpy.testing import assert_allclose

import poseinv
from poseinv import experiments, storage
from poseinv.cli import main
from poseinv.normalize import GaussianProcess
from poseinv.recognition import PosewiseSVM

VERSION_1 = Path(__file__).with_name("version_1.npz")  # written once, by `every_kind_of_model`; never regenerate it


def answers(models, X):
    """What each model says of `X`, as numbers."""
    rows = models["spline"].describe(X)
    return {
        "spline": rows,
        "spline classifier": models["spline classifier"].log_emission(rows)
        + models["spline classifier"].transition_[0],
        "recognizer": models["recognizer"].predict_proba(X),
        "pose-wise": models["pose-wise"].predict(X) == "happy",
        "analysis": models["analysis"].classifier.predict_proba(
            models["analysis"].normalizer.predict(X) - models["analysis"].neutral / 2
        ),
    } | {name: models[name].predict(X) for name in experiments.standard_methods()}


def every_kind_of_model():
    faces = (
        poseinv.make_cohort(4)
        .select("tps10")
        .query("intensity in [0, 4] and expression in ['neutral', 'happy', 'sad']")
    )
    pairs = poseinv.synthesize(faces, [(-30, 0), (0, 0), (15, 0), (30, 0)])
    methods, labels = experiments.standard_methods("tps10"), pairs.views.label("expression")
    methods["GPR"].set_params(registration="affine", process=GaussianProcess(max_exact=8, n_inducing=8))
    models = {name: experiments.fit_pairs(method, pairs) for name, method in methods.items()}
    recognizer = poseinv.ExpressionRecognizer(methods["continuous"]).fit(pairs.X, labels, pairs.frontal, pairs.pose)
    spline = poseinv.ThinPlateSpline(pairs.frontal[0])
    models |= {
        "recognizer": recognizer,
        "analysis": poseinv.AnalysisModel(recognizer.normalizer_, recognizer.classifier_, pairs.frontal[0]),
        "pose-wise": PosewiseSVM("tps10").fit(pairs.X, labels, pairs.pose),
        "spline": spline,
        "spline classifier": poseinv.SplineClassifier().fit(spline.describe(pairs.frontal), labels),
    }
    X = poseinv.view(faces.points, (22, 3), 0.5)
    return {"models": models, "X": X, "answers": answers(models, X)}


def assert_answers_hold(stored):
    for name, answer in answers(stored["models"], stored["X"]).items():
        assert_allclose(answer, stored["answers"][name], rtol=1e-5, atol=1e-5, err_msg=name)


def test_every_kind_of_model_survives_saving(tmp_path):
    poseinv.save(every_kind_of_model(), tmp_path / "models")
    assert_answers_hold(poseinv.load(tmp_path / "models"))


def test_a_version_1_file_opens_and_covers_every_class():
    assert_answers_hold(poseinv.load(VERSION_1))
    with ZipFile(VERSION_1) as archive:
        document = archive.read("model.json").decode()
    assert json.loads(document)["version"] == 1 and all(f'"class": "{name}"' in document for name in storage._MODULES)


def write(path, version, model, **arrays):
    np.savez(path, **arrays)
    with ZipFile(path, "a") as archive:
        archive.writestr("model.json", json.dumps({"format": "poseinv", "version": version, "model": model}))


def test_a_newer_file_gets_one_line(tmp_path, capsys):
    write(tmp_path / "new.npz", 2, {"class": "NotYetInvented"})
    assert main(["analyze", "in.csv", "-o", str(tmp_path / "out.csv"), "--model", str(tmp_path / "new.npz")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "new.npz" in line and "newer release" in line and "upgrade" in line


@pytest.mark.parametrize(
    "model", [{"class": "Popen", "state": {"dict": {}}}, {"array": "pickled.npy"}, {"array": "absent.npy"}]
)
def test_loading_builds_only_our_own_classes(model, tmp_path):
    write(tmp_path / "odd.npz", 1, model, pickled=np.array([{}], dtype=object))
    with pytest.raises(ValueError, match="odd.npz: it is damaged"):
        poseinv.load(tmp_path / "odd.npz")


def test_a_foreign_object_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(TypeError, match="cannot be saved"):
        poseinv.save(poseinv.ExpressionRecognizer(object()), tmp_path / "model.npz")
    assert not list(tmp_path.iterdir())
