"""The map. Its modules load Pillow, numpy and scipy, so commands and pages import them only when called."""
