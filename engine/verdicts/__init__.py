"""Weighs a turn's findings and rolls into verdicts, and holds the results."""
