"""Label pictures with MediaPipe's 478-point network: `python label_with_mediapipe.py pictures.npy points.npy`.

LiteRT cannot run that network, and mediapipe pins numpy below 2, so this runs in an environment of its own.
"""

import sys

import mediapipe
import numpy as np

if __name__ == "__main__":
    pictures = np.load(sys.argv[1], mmap_mode="r")
    points = np.full((*pictures.shape[:2], 478, 2), np.nan)
    with mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=True, refine_landmarks=True) as mesh:
        for at in np.ndindex(pictures.shape[:2]):
            for face in mesh.process(np.array(pictures[at])).multi_face_landmarks or []:
                points[at] = [(point.x, point.y) for point in face.landmark]
    np.save(sys.argv[2], points * pictures.shape[2])
