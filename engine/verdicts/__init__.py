"""Turns findings and rolls into verdicts, and holds the types of a judged round."""
