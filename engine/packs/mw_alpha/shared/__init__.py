"""Rules that several actions or phases use."""
