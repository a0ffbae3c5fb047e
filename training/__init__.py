"""For developers: reads the case book of posts, fits the reader's weights to it, and scores the reader."""
