"""Messages to players: `outbox` has those on a post that can still be mended, and `answers` the private ones."""
