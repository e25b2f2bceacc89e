"""The picture operations that the template tracker needs, in numpy."""

from functools import lru_cache

import numpy as np
from scipy.fft import irfft2, rfft2

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_BOX_STEP = 16  # pixels; boxes come in few sizes, so that their blurs can be kept


class SmoothPicture:
    """The part of a `frame` within `margin` of some `points`, grey and blurred by `sigma` pixels."""

    def __init__(self, frame: np.ndarray, points: np.ndarray, margin: float, sigma: float) -> None:
        limit, reach = np.array(frame.shape[1::-1]), margin + 3 * sigma
        self._corner = (points.min(axis=0) - reach).clip(0, limit - 2).astype(int)
        size = _BOX_STEP * np.ceil(np.maximum(points.max(axis=0) + reach - self._corner, 2) / _BOX_STEP).astype(int)
        (left, top), (right, bottom) = self._corner, self._corner + size
        part = frame[top:bottom, left:right].astype(np.float32)
        grey = part[..., :3] @ _LUMA if part.ndim == 3 else part
        self._stride = max(int(sigma), 1)  # a blurred picture needs fewer pixels
        down, across = (_blur_matrix(side, sigma, self._stride) for side in grey.shape)
        smooth = down @ grey @ across.T
        self._width, self._last = smooth.shape[1], np.array(smooth.shape[::-1], np.float32)[:, None, None] - 1.001
        # Each pixel is stored with its right, lower and diagonal neighbours, so that one look-up finds all four.
        flat, self._around = smooth.ravel(), np.zeros((smooth.size, 4), np.float32)
        for column, offset in enumerate([0, 1, self._width, self._width + 1]):
            self._around[: len(flat[offset:]), column] = flat[offset:]

    def sample(self, warps: np.ndarray, grid: np.ndarray) -> np.ndarray:
        """Brightness (n, m) where each affine warp (n, 2, 3) puts the `grid` (3, m), by bilinear interpolation."""
        local = warps.swapaxes(0, 1) / np.float32(self._stride)
        local[:, :, 2] -= self._corner[:, None] / self._stride
        position = local @ grid
        np.minimum(np.maximum(position, 0, out=position), self._last, out=position)
        whole = np.floor(position)
        position -= whole
        (x, y), (rightward, downward) = whole, position
        around = self._around.take((y * self._width + x).astype(np.intp), axis=0, mode="clip")
        upper = around[..., 0] + rightward * (around[..., 1] - around[..., 0])
        lower = around[..., 2] + rightward * (around[..., 3] - around[..., 2])
        return upper + downward * (lower - upper)


@lru_cache(32)
def _blur_matrix(length: int, sigma: float, stride: int) -> np.ndarray:
    """A Gaussian blur along one axis, keeping every `stride`th pixel."""
    distance = (np.arange(0, length, stride)[:, None] - np.arange(length)) / sigma
    weights = np.exp(-(distance**2) / 2) * (np.abs(distance) < 4.5)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def gradients(patches: np.ndarray) -> np.ndarray:
    """Central differences (n, 2, side, side) along x and y of square `patches`; zero on their borders."""
    slopes = np.zeros((len(patches), 2, *patches.shape[1:]), np.float32)
    slopes[:, 0, :, 1:-1] = patches[:, :, 2:] - patches[:, :, :-2]
    slopes[:, 1, 1:-1] = patches[:, 2:] - patches[:, :-2]
    return slopes / 2


def correlations(areas: np.ndarray, templates: np.ndarray) -> np.ndarray:
    """The correlation of each square template with each place in its area: (n, places down, places across)."""
    shape, side = areas.shape[1:], templates.shape[1]

    def slide(pictures: np.ndarray, kernels: np.ndarray) -> np.ndarray:
        return irfft2(rfft2(pictures) * rfft2(kernels, shape).conj(), shape)[:, : 1 - side, : 1 - side]

    areas = areas - areas.mean(axis=(1, 2), keepdims=True, dtype=np.float64)
    templates = templates - templates.mean(axis=(1, 2), keepdims=True)
    window = np.ones((1, side, side))
    variation = slide(areas**2, window) - slide(areas, window) ** 2 / side**2
    contrast = np.sqrt(np.maximum(variation, 1e-3) * (templates**2).sum(axis=(1, 2), keepdims=True)) + 1e-9
    return slide(areas, templates) / contrast
