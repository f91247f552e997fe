"""Synthetic recordings of 36 channels: a swing whose size on each channel tells the label."""

import numpy as np

from bench.inputs.arrays import Floats, Random, csv_rows

LABELS = ["standard", "elbow_fling", "partial_up", "partial_down", "hip_swing"]
CHANNELS = [f"{sensor}_{place}_{axis}" for place in ("belt", "arm", "dumbbell", "forearm")
            for sensor in ("gyros", "accel", "magnet") for axis in "xyz"]
IS_GYRO = np.array([name.startswith("gyros") for name in CHANNELS])
ROW_FORMAT = ",".join(["%.2f"] + ["%.2f" if gyro else "%d" for gyro in IS_GYRO])
RATE_HZ = 50
SET_SECONDS = 20


class Exercise:
    def __init__(self, random: Random) -> None:
        self.random = random
        size = np.where(IS_GYRO, 1.5, 120) * random.uniform(0.5, 1.5, len(CHANNELS))
        self.swings = size * random.lognormal(0, 0.15, (len(LABELS), len(CHANNELS)))
        self.phases = random.uniform(0, 2 * np.pi, len(CHANNELS))
        self.offsets = np.where(IS_GYRO, 0, random.normal(0, 200, len(CHANNELS)))

    def one_set(self, label: int, start: float, seconds: float) -> Floats:
        """Rows of time and CHANNELS. No two sets are alike."""
        time = np.arange(round(seconds * RATE_HZ))[:, np.newaxis] / RATE_HZ
        swing = self.swings[label] * self.random.lognormal(0, 0.2, len(CHANNELS))
        wave = np.sin(2 * np.pi * time / self.random.uniform(2.2, 2.8) + self.phases)
        values = self.offsets + swing * (wave + self.random.normal(0, 0.08, wave.shape))
        return np.hstack([np.round(start + time, 2),
                          np.where(IS_GYRO, np.round(values, 2), np.round(values))])

    def recording(self, seconds: int) -> Floats:
        """Sets of each label in turn, as label_at tells."""
        return np.vstack([self.one_set(label_at(start), start, min(SET_SECONDS, seconds - start))
                          for start in range(0, seconds, SET_SECONDS)])

    def training_csv(self, subjects: int) -> bytes:
        """One set of each label from each subject: 35 windows a set."""
        return header("subject", "label") + b"".join(
            csv_rows(self.one_set(label, 2 * SET_SECONDS * label, SET_SECONDS),
                     f"{ROW_FORMAT},person_{subject},{name}")
            for subject in range(subjects) for label, name in enumerate(LABELS))


def header(*further: str) -> bytes:
    return (",".join(["time", *CHANNELS, *further]) + "\n").encode()


def recording_csv(recording: Floats) -> bytes:
    return header() + csv_rows(recording, ROW_FORMAT)


def label_at(time: float) -> int:
    return int(time // SET_SECONDS) % len(LABELS)
