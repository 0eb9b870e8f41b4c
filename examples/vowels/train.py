"""Run the training that "voxeval example" writes, and put its tables where the gate in this folder reads them."""

from pathlib import Path

from voxeval.example.train import train

train(Path(__file__).parent / "out")
