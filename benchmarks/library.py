"""Timings of the library."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.linalg import lapack
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from threadpoolctl import threadpool_limits

import poseinv
from poseinv.data import Pairs
from poseinv.experiments import fit_pairs, standard_methods
from poseinv.experiments.splines import describe_clips
from poseinv.experiments.study import OUR_GPR
from poseinv.expression import DECODERS
from poseinv.landmarks import IBUG68, flatten
from poseinv.normalize import GaussianProcess, Kernel, MarginalLikelihood
from poseinv.video.clips import make_clip
from poseinv.video.stream import ExpressionStream
from poseinv.video.tracker import TemplateTracker

from . import inputs, peers
from .inputs import SEED, new_views, training
from .timing import Row, beside, best


def _one_expert(pairs: Pairs, k: int = 0) -> tuple[np.ndarray, np.ndarray]:
    rows = (pairs.pose == poseinv.TRAIN_POSES[k]).all(axis=1)
    X, Y = (flatten(poseinv.align_similarity(faces, faces[0])) for faces in (pairs.X[rows], pairs.frontal[rows]))
    return X - X.mean(axis=0), Y - Y.mean(axis=0)


def likelihood(folder: Path, data: Path | None) -> Iterator[Row]:
    """One likelihood and gradient on one thread, at d = 78."""
    for n_subjects in 4, 40:
        X, Y = _one_expert(training(n_subjects))
        kernel, ours, gpy = (
            Kernel(1, 0.01, 1, 1, np.full(78, 30.0**-2)),
            MarginalLikelihood(X, Y),
            peers.gpy_model(X, Y),
        )
        K = np.asfortranarray(kernel(X, X) + np.eye(len(X)))
        scikit = (
            kernels.ConstantKernel() * kernels.RBF(np.full(78, 30.0))
            + 0.01 * kernels.DotProduct()
            + kernels.WhiteKernel()
        )
        theirs = GaussianProcessRegressor(scikit, optimizer=None).fit(X, Y)
        with threadpool_limits(1):
            seconds = best(partial(ours, kernel.log()), 20)
            yield f"likelihood and gradient, N = {len(X)}", seconds, ""
            floor = best(
                partial(
                    lambda K: lapack.dpotri(lapack.dpotrf(K, lower=True, clean=False)[0], lower=True, overwrite_c=True),
                    K,
                ),
                20,
            )
            yield "  Cholesky and inverse alone", floor, f"ours is {seconds / floor:.2f}x this floor"
            yield beside(seconds, "GPy", best(partial(gpy._objective_grads, gpy.optimizer_array.copy()), 5))
            yield beside(
                seconds,
                "scikit-learn",
                best(partial(theirs.log_marginal_likelihood, scikit.theta, eval_gradient=True), 1),
            )


def _cgpr(n_subjects: int) -> Iterator[Row]:
    pairs, model = training(n_subjects), poseinv.CGPRNormalizer()
    yield (
        f"CGPR fit, 34 experts, N = {25 * n_subjects}",
        best(lambda: model.fit(pairs.X, pairs.frontal, pairs.pose), 1),
        "",
    )
    X, truth = new_views(5000, sigma=0)
    yield ("CGPR predict, 5000 faces", best(lambda: model.predict(X), 1), f"RMSE {-model.score(X, truth):.3f} mm")
    yield "CGPR predict, 1 face", best(lambda: model.predict(X[:1]), 20), ""


def cgpr(folder: Path, data: Path | None) -> Iterator[Row]:
    yield from _cgpr(40)


def cgpr_tenfold(folder: Path, data: Path | None) -> Iterator[Row]:
    yield from _cgpr(400)


def cgpr_gpy(folder: Path, data: Path | None) -> Iterator[Row]:
    """The time to equal error, for one expert on one thread. GPy gets the cheapest settings that reach ours."""
    X, Y = _one_expert(training(50))
    known, new = slice(1000), slice(1000, None)  # the last ten people are held out

    def error(predicted: np.ndarray) -> float:
        return float(np.sqrt(2 * np.mean((predicted - Y[new]) ** 2)))

    def fit_gpy(n_faces: int, iterations: int) -> Any:
        some = np.random.default_rng(0).permutation(1000)[:n_faces]
        search = peers.gpy_model(X[some], Y[some])
        search.optimize(max_iters=iterations)
        return peers.gpy_model(X[known], Y[known], like=search)

    with threadpool_limits(1):
        ours = GaussianProcess()
        seconds, target = best(lambda: ours.fit(X[known], Y[known])), error(ours.predict(X[new]))
        yield "one expert, N = 1000", seconds, f"RMSE {target:.3f} mm"
        for n_faces, iterations in (250, 10), (250, 20), (250, 40), (250, 80), (1000, 20), (1000, 60):
            start, theirs = time.perf_counter(), fit_gpy(n_faces, iterations)
            taken, reached = time.perf_counter() - start, error(theirs.predict(X[new])[0])
            note = f"{taken / seconds:.2f}x our time, RMSE {reached:.3f} mm"
            yield f"  GPy, kernel from {n_faces} faces in {iterations} iterations", taken, note
            if reached <= 1.01 * target:
                break


def continuous(folder: Path, data: Path | None) -> Iterator[Row]:
    pairs, (X, _) = training(), new_views(100_000)
    yield "continuous fit, 35,000 pairs", best(lambda: fit_pairs(poseinv.ContinuousNormalizer(), pairs)), ""
    model = fit_pairs(poseinv.ContinuousNormalizer(), pairs)
    gappy, masked = np.where(np.random.default_rng(0).random((len(X), 39, 1)) < 0.2, np.nan, X), X.copy()
    masked[:, model.scheme_.regions["outer_lips"] + model.scheme_.regions["inner_lips"]] = np.nan
    for name, work, faces, repeats in [
        ("predict, first call", model.predict, X, 1),
        ("predict", model.predict, X[:1], 200),
        ("predict", model.predict, X[:1000], 5),
        ("predict", model.predict, X, 3),
        ("predict", model.predict, np.tile(X, (10, 1, 1)), 1),
        ("infer", model.infer, X[:50_000], 2),
        ("predict, the mouth hidden", model.predict, masked, 3),
        ("predict, a random fifth hidden", model.predict, gappy, 2),
    ]:
        seconds = best(partial(work, faces), repeats)
        yield f"continuous {name}, {len(faces):,} faces", seconds, f"{len(faces) / seconds:,.0f} faces/s"
    if data:
        faces, peer = new_views(20_000, "ibug68")[0], peers.Frontaliser(data)
        for scheme in "face39", "ibug68":
            model = fit_pairs(poseinv.ContinuousNormalizer(scheme), training(scheme=scheme))
            seconds = best(partial(model.predict, IBUG68.take(faces, scheme).copy()))
            yield f"continuous predict, {scheme}, 20,000 faces", seconds, ""
            yield beside(seconds, "Vonikakis and Winkler, face by face", best(lambda: [peer(face) for face in faces]))


def other_models(folder: Path, data: Path | None) -> Iterator[Row]:
    pairs, (X, _) = training(), new_views(100_000)
    labels, methods = pairs.views.labels, standard_methods()
    for name in "ridge", "2D-PDM", "3D-PDM", OUR_GPR:
        yield f"{name} fit, 35,000 pairs", best(partial(methods[name].fit, pairs.X, pairs.frontal, pairs.pose), 1), ""
        yield f"{name} predict, 100,000 faces", best(partial(methods[name].predict, X), 1), ""
    yield "save that GPR", best(lambda: poseinv.save(methods[OUR_GPR], folder / "gpr.npz"), 1), ""
    yield "load it", best(lambda: poseinv.load(folder / "gpr.npz"), 1), ""
    recognizer = poseinv.ExpressionRecognizer()
    fit = partial(recognizer.fit, pairs.X, labels["expression"], pairs.frontal, pairs.pose, labels["subject"])
    yield "recogniser fit, 35,000 pairs", best(fit, 1), ""
    yield "recogniser predict_proba, 100,000 faces", best(lambda: recognizer.predict_proba(X), 2), ""
    rows, states, clips = describe_clips([make_clip(random_state=SEED + clip) for clip in range(10)], 0.5)
    classifier, long_clip = poseinv.SplineClassifier(), np.resize(rows, (100_000, rows.shape[1]))
    yield f"Ho-Kashyap and HMM fit, {len(rows):,} frames", best(lambda: classifier.fit(rows, states, clips)), ""
    for decoder in DECODERS:
        yield f"HMM {decoder}, 100,000 frames", best(partial(classifier.decode, long_clip, decoder), 1), ""


def analysis(folder: Path, data: Path | None) -> Iterator[Row]:
    """What the command does, in a program that is already running."""
    table, photo = inputs.openface(folder / "openface.csv", 20_000), inputs.photos(folder / "photos", 1)
    yield "read, an OpenFace table of 20,000 rows", best(lambda: poseinv.read(table)), ""
    yield "analyze, the same", best(lambda: poseinv.analyze(table)), ""
    yield "find_events, the same", best(partial(poseinv.find_events, poseinv.analyze(table))), ""
    yield "run_study, the same", best(lambda: poseinv.run_study(table, folder / "study")), ""
    yield "analyze, one .pts file", best(partial(poseinv.analyze, inputs.pts_files(folder / "pts", 1)), 10), ""
    yield "analyze, one photo", best(lambda: poseinv.analyze(photo), 10), ""


def spline(folder: Path, data: Path | None) -> Iterator[Row]:
    X = new_views(1_000_000, "tps10")[0]
    ours = poseinv.ThinPlateSpline(X[0])
    for n in 1, 100_000, len(X):
        seconds = best(partial(ours.features, X[:n]), 5)
        yield f"spline features, {n:,} faces", seconds, f"{n / seconds:,.0f} faces/s"
    query, faces = np.random.default_rng(0).uniform(-60, 60, (400, 2)), X[:2000]
    seconds = best(lambda: poseinv.ThinPlateSpline(X[0]).warp(faces, query))
    yield "spline warp of 400 points, 2000 faces", seconds, ""
    yield beside(seconds, "SciPy, face by face", best(lambda: [RBFInterpolator(X[0], face)(query) for face in faces]))
    yield beside(
        seconds, "SciPy, all faces as one output", best(lambda: RBFInterpolator(X[0], faces.swapaxes(0, 1))(query))
    )


def tracker(folder: Path, data: Path | None) -> Iterator[Row]:
    """Three clips of 300 frames at 320 x 240."""
    classifier = poseinv.SplineClassifier().fit(*describe_clips([make_clip(pan=0, tilt=0)], 0.5))
    for seed in range(SEED, SEED + 3):
        frames, marks = map(list, zip(*make_clip(random_state=seed).frames()))
        truth = IBUG68.take(np.array(marks), "tps10")
        times = []
        for name, track in ("tracker, 300 frames", _track), ("  cv2.findTransformECC", peers.track_with_ecc):
            times.append(best(partial(track, frames, truth[0])))
            error = np.linalg.norm(track(frames, truth[0]) - truth, axis=2)
            quality = f"error {np.nanmean(error):.2f} px, {np.isnan(error).mean():.1%} lost"
            yield name, times[-1], f"{times[-1] / times[0]:.2f}x our time, {quality}"
    seconds = best(lambda: list(ExpressionStream(classifier, truth[0]).run(frames)))
    yield "whole stream, 300 frames", seconds, f"{300 / seconds:,.0f} frames/s"


def _track(frames: list[np.ndarray], points: np.ndarray) -> np.ndarray:
    following = TemplateTracker(frames[0], points)
    return np.array([points, *map(following.update, frames[1:])])
