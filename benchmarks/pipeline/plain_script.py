"""The plain librosa and scikit-learn script that voxeval is timed against.

Usage: python -m benchmarks plain_script RAVDESS
"""

import sys
from pathlib import Path

import librosa
import numpy as np


def features(file):
    samples, rate = librosa.load(file, sr=16_000)
    mfcc = librosa.feature.mfcc(y=samples, sr=rate, n_mfcc=20, n_mels=40, n_fft=400, hop_length=160)
    frames = np.vstack([mfcc, librosa.feature.delta(mfcc), librosa.feature.delta(mfcc, order=2)])
    return np.concatenate([frames.mean(axis=1), frames.std(axis=1)])


if __name__ == "__main__":
    from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    files = sorted(Path(sys.argv[1]).glob("*/03-*"))
    emotions, speakers = np.array([file.stem.split("-") for file in files])[:, [2, 6]].T
    table = np.array([features(file) for file in files])
    for model in (SVC(kernel="linear", C=0.1), SVC(C=10), KNeighborsClassifier()):
        predicted = cross_val_predict(
            make_pipeline(StandardScaler(), model),
            table,
            emotions,
            groups=speakers,
            cv=StratifiedGroupKFold(10),
        )
        print(model, (predicted == emotions).mean())
