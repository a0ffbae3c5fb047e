"""The handlers of Fable's actions, a module for each family."""
