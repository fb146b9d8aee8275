"""Training, import and export of deepguided models."""
