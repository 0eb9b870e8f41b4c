"""``hf:NAME``: embeddings from a pretrained encoder. Only ``encoders`` and ``loading`` need torch."""
