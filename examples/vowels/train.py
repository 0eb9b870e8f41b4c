"""Stands in for your own training: all that the gate needs from it are the two CSV files."""

from pathlib import Path

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import voxeval
from voxeval.audio.synthetic import write_corpus

out = Path(__file__).parent / "out"
write_corpus(out / "voices", speakers=24, takes=4)  # synthetic voices
table = voxeval.extract_features(out / "voices", pattern="{label}/{speaker}_{take}")
clips = table.rows[["path", "label", "speaker"]].assign(path=lambda rows: "voices/" + rows["path"])
features, held_out = table.feature_matrix(), (clips["speaker"] > "voice14").to_numpy()

model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1))
model.fit(features[~held_out], clips["label"][~held_out])

scores = dict(zip("score_" + model.classes_, model.predict_proba(features[held_out]).T, strict=True))
clips[~held_out].to_csv(out / "train.csv", index=False)
clips[held_out].assign(prediction=model.predict(features[held_out]), **scores).to_csv(
    out / "validation.csv", index=False
)
