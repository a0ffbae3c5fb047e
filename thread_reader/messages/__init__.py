"""Messages to players, while there is still time to mend a post. Commands and pages call `outbox`."""
