"""A recipe brought to life: fitting, the predictor, saving, and how far to trust it."""
