"""This stands in for your own training. All that voxeval needs from it are the two CSV files."""

from pathlib import Path

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import voxeval
from voxeval.audio.synthetic import write_corpus


def train(out: Path) -> None:
    write_corpus(out / "voices", speakers=24, takes=4)  # synthetic voices
    table = voxeval.extract_features(out / "voices", pattern="{label}/{speaker}_{take}")
    clips = table.rows[["path", "label", "speaker"]].assign(path=lambda rows: "voices/" + rows["path"])
    features, held_out = table.feature_matrix(), (clips["speaker"] > "voice14").to_numpy()

    model = make_pipeline(StandardScaler(), LogisticRegression())
    model.fit(features[~held_out], clips["label"][~held_out])

    scores = dict(zip("score_" + model.classes_, model.predict_proba(features[held_out]).T, strict=True))
    predictions = clips[held_out].assign(prediction=model.predict(features[held_out]), **scores)
    clips[~held_out].to_csv(out / "train.csv", index=False)
    predictions.to_csv(out / "validation.csv", index=False)
    print(f"Wrote train.csv and validation.csv in {out}.")


if __name__ == "__main__":
    train(Path(__file__).parent / "out")
