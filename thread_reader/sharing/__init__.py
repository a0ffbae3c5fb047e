"""What a desk needs once others can reach it: who may sign in, what they may change, and limits on strangers."""
