"""Corpora and tables: every command reads its input through :func:`voxeval.data.loading.load`."""
