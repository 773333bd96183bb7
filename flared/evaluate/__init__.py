"""Testing models on periods after those that they were trained on."""
