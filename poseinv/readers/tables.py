"""Landmark tables: wide (a row per face) and long (a row per point)."""

from array import array
from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from ..landmarks import Faces
from .columns import WideLayout, is_wide, own_names
from .common import CHUNK, MESH_SIZES, OK, Options, make_faces, to_pixels, wanted_points
from .text import Table, decimal_mark, open_text, parse_numbers

UNREADABLE, FAILED, DOUBTFUL = "unreadable_number", "tracker_failed", "low_confidence"
_MIN_CONFIDENCE = 0.5
_LONG = ("landmark", "x", "y")
_OF_A_POINT = {*_LONG, "z", "visibility", "presence", ""}
_ROLES = {
    "frame": ("frame",),
    "face_id": ("face_id", "face"),
    "time": ("timestamp", "time"),
    "width": ("width", "framewidth"),
    "height": ("height", "frameheight"),
    "success": ("success",),
    "confidence": ("confidence",),
}


def read_table(path: Path, options: Options) -> Iterator[Faces]:
    """The faces in a delimited text file, a chunk at a time."""
    with open_text(path) as text:
        table = Table(text, lambda header: is_wide(header) or set(_LONG) <= set(map(str.lower, header)))
        yield from (_read_wide if is_wide(table.header) else _read_long)(table, path, options)


def _read_wide(table: Table, path: Path, options: Options) -> Iterator[Faces]:
    layout = WideLayout(table.header)
    roles = {role: at for role, names in _ROLES.items() if (at := layout.find(*names)) is not None}
    others = [*roles.values(), *layout.own.values()]
    # With nothing but coordinates, a row of empty cells is the only way to write a frame with no face.
    rows = table.rows(needed=max(layout.coordinates), keep_blank=not others and not layout.is_pyfeat)
    take, size = itemgetter(*layout.coordinates, *others), len(layout.coordinates)
    done, decimal, rank, last_key = 0, None, 0, None
    while chunk := [(take(cells), fault) for cells, fault in islice(rows, CHUNK)]:
        coordinates = [cells[:size] for cells, _ in chunk]
        decimal = decimal or decimal_mark(list(islice(filter(None, chain.from_iterable(coordinates)), 3000)))
        numbers, unreadable = parse_numbers(coordinates, decimal)
        columns = [[cell.strip() for cell in column] for column in zip(*(cells[size:] for cells, _ in chunk))]
        known, own = (_parse_roles(dict(zip(roles, columns)), decimal), dict(zip(layout.own, columns[len(roles) :])))
        own = {name: cells for name, cells in own.items() if table.header[layout.own[name]] or any(cells)}
        status = np.array([fault or (UNREADABLE if bad else OK) for (_, fault), bad in zip(chunk, unreadable)], object)
        if layout.is_openface:
            status[(status == OK) & ~np.greater(known.get("success", 1), 0)] = FAILED
            status[(status == OK) & (known["confidence"] < _MIN_CONFIDENCE)] = DOUBTFUL
        known.setdefault("frame", (done + np.arange(len(chunk))) * (not layout.is_openface))  # its photos are frame 0
        if layout.is_pyfeat:  # it has no ids, only an order within each frame
            ranks = []
            for key in zip(known["frame"], own.get("input", known["frame"])):
                rank, last_key = (rank + 1) * (key == last_key), key
                ranks.append(rank)
            known["face_id"] = np.array(ranks)
        yield _assemble(numbers.reshape(len(chunk), -1, 2), status, known, own, layout.is_mesh, path, options)
        done += len(chunk)


def _read_long(table: Table, path: Path, options: Options) -> Iterator[Faces]:
    """A face's rows need not be together, so the whole file is indexed first, at 32 bytes a row."""
    folded = [name.lower() for name in table.header]
    places = [folded.index(name) for name in _LONG]
    own = {name: at for at, name in enumerate(own_names(table.header)) if folded[at] not in _OF_A_POINT}
    rows, take = table.rows(needed=max(places), keep_blank=False), itemgetter(*places)
    keys: dict[tuple[str, ...], int] = {}
    faults: dict[int, str] = {}
    values, decimal = array("d"), None
    while chunk := list(islice(rows, CHUNK)):
        cells = [take(row) for row, _ in chunk]
        decimal = decimal or decimal_mark([cell for row in cells for cell in row[1:]])
        numbers, unreadable = parse_numbers(cells, decimal)
        # A broken row cannot be trusted to say which face it is of, so it only costs its own point.
        whole = np.array([not fault for _, fault in chunk])
        owner = np.array(
            [
                keys.setdefault(tuple(row[at].strip() for at in own.values()), len(keys)) if not fault else -1
                for row, fault in chunk
            ]
        )
        faults |= dict.fromkeys(owner[unreadable & whole].tolist(), UNREADABLE)
        values.frombytes(np.column_stack([owner, numbers])[whole].tobytes())
    if not values:
        return
    face, landmark, x, y = np.asarray(values).reshape(-1, 4).T
    if not ((landmark >= 0) & (landmark < 1e6) & (landmark == landmark.round())).all():
        raise ValueError("its landmark column must hold whole numbers that count from 0; replace names by indices.")
    face, landmark = face.astype(int), landmark.astype(int)
    landmark -= landmark.min() == 1 and landmark.max() not in (67, 467, 477)
    n_points = int(landmark.max()) + 1
    kept = wanted_points(n_points)
    if len(face) < 0.2 * n_points * len(keys):
        raise ValueError(
            f"one of its columns {list(own)} differs from point to point; keep only those that name a face."
        )
    if np.bincount(face * n_points + landmark).max() > 1:
        raise ValueError(
            "a face lists the same landmark twice; add a column, such as frame, that tells the faces apart."
        )
    points = np.full((len(keys), n_points, 2), np.nan)
    points[face, landmark, 0], points[face, landmark, 1] = x, y
    names = list(keys)
    for start in range(0, len(names), CHUNK):
        part = points[start : start + CHUNK, kept]
        columns = dict(zip(own, map(list, zip(*names[start : start + CHUNK]))))
        named = {
            role: cells
            for role, aliases in _ROLES.items()
            for name, cells in columns.items()
            if name.lower() in aliases
        }
        known = {"frame": start + np.arange(len(part))} | _parse_roles(named, decimal)
        status = np.array([faults.get(start + at, OK) for at in range(len(part))], object)
        yield _assemble(part, status, known, columns, n_points in MESH_SIZES, path, options)


def _parse_roles(columns: dict[str, list[str]], decimal: str | None) -> dict[str, np.ndarray]:
    """The columns that have a meaning, as numbers. Whole pixels show no decimal mark, so each is then asked itself."""
    truth = {"true": "1", "false": "0"}
    return {
        role: parse_numbers([[truth.get(cell.lower(), cell) for cell in cells]], decimal or decimal_mark(cells[:200]))[
            0
        ][0]
        for role, cells in columns.items()
    }


def _assemble(
    points: np.ndarray,
    status: np.ndarray,
    known: dict[str, np.ndarray],
    own: dict[str, list[str]],
    is_mesh: bool,
    path: Path,
    options: Options,
) -> Faces:
    size = None if options.image_size is None else np.array(options.image_size)
    if size is None and "width" in known and "height" in known:
        size = np.column_stack([known["width"], known["height"]])
    pixels = to_pixels(np.where((status == OK)[:, None, None], points, np.nan), size, is_mesh)
    row = {role: _whole(known[role]) for role in ("frame", "face_id") if role in known}
    return make_faces(pixels, options.y_up, own, source=path, status=status, time=known.get("time", np.nan), **row)


def _whole(numbers: np.ndarray) -> np.ndarray:
    return np.where((numbers == numbers.round()) & (np.abs(numbers) < 2**53), numbers, np.nan)
