"""Works out what the players may know of a round."""
