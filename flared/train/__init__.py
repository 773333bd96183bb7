"""From a recipe and history to a model folder."""
