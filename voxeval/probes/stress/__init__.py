"""Whether a model's predictions and score hold on altered audio."""
